/** A "beat my time" invite. */

import { autoJoin } from "../../lib/autojoin.js";
import { once, showConnection, showProblem } from "../../lib/banner.js";
import { el, field, fillPage, form } from "../../lib/dom.js";
import { nameBox } from "../../lib/options.js";
import { Player } from "../../lib/player.js";
import { enter } from "../../lib/starting.js";
import { counted, fineClock, gameName, nameplate } from "../../lib/words.js";

/** @param {string} race @param {string} [seat] or else the best run */
export async function open(race, seat) {
	const player = new Player();
	showConnection(player);
	autoJoin(player);
	const { replay } = await player.insist({ type: "get_replay", race }, "replay");
	if (replay.lead_in) return showProblem("This game has no ghost", "It began part-way through the deal.");
	const run = replay.standings.find((placing) => String(placing.seat) === seat) ?? replay.standings[0];
	const name = nameBox(player);
	const start = async () => {
		await player.rename(name.value);
		await enter(player, { type: "race_ghost", race, seat: run.seat }, "#go");
	};
	const go = el("button", "primary", "Race the ghost");
	const feat = run.status === "won" ? "solved" : `got ${counted(run.home, "card")} home in`;
	const story = ` ${feat} this deal of ${gameName(replay.variant)}. Race their ghost, move for move, on the same cards.`;
	fillPage(
		el(
			"section",
			"panel problem",
			el(
				"h1",
				"",
				run.status === "won"
					? `Can you beat ${fineClock(run.home_ms)}?`
					: `Can you beat ${counted(run.home, "card")} home?`,
			),
			el("p", "story", nameplate(replay.racers[run.seat], replay.voided.includes(run.seat) && "void"), story),
			form("row share", () => once(go, start), field("Your name", name), go),
		),
	);
}
