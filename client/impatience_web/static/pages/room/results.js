/** A race that has just ended: the standings, the seed's check and the links onward. */

/** @import { Result, VariantId } from "wire" */
/** @import { Player } from "../../lib/player.js" */
/** @import { Room } from "../../lib/room.js" */

import { action, sentence } from "../../lib/banner.js";
import { dailyStanding } from "../../lib/daily.js";
import { button, el, fill } from "../../lib/dom.js";
import { seedCheck } from "../../lib/fairness.js";
import { prefer } from "../../lib/preferences.js";
import { askReport } from "../../lib/protection.js";
import { shareBox } from "../../lib/share.js";
import { finalTable } from "../../lib/standings.js";
import { raceBot } from "../../lib/starting.js";
import { gameName, isPlayer } from "../../lib/words.js";

export class Results {
	element = el("section", { class: "panel results", "aria-label": "Results" });
	#player;
	#room;

	/** @param {Player} player @param {Room} room */
	constructor(player, room) {
		this.#player = player;
		this.#room = room;
	}

	/** @param {Result} result */
	build(result) {
		const { promised } = this.#room;
		const { verdict, settings } = this.#room.view;
		const own = result.standings.find((standing) => standing.player === this.#player.id);
		const open = result.seed !== null && !result.called_off;
		if (own?.status === "won") prefer({ welcomed: true });
		const replay = `/replay/${result.race}${own ? `#${own.seat}` : ""}`;
		const hasClimbed = result.mode === "bot" && own?.seat === result.winner;
		const others = result.standings.filter((standing) => standing !== own && isPlayer(standing));
		const standings = result.standings.map((standing) => ({ ...standing, ending: verdict?.tags[standing.seat] }));
		return [
			result.variant !== settings.variant && el("small", "quiet", `The last race, at ${gameName(result.variant)}`),
			el("h1", { id: "headline", tabindex: -1 }, verdict?.headline),
			verdict?.detail && el("p", "", verdict.detail),
			...result.standings.map(
				(one) => one.note && el("p", "note", one !== own && el("bdi", "who", `${one.name}: `), one.note),
			),
			...finalTable(standings, own?.seat ?? null, result.outage_ms, result.lead_in),
			result.mode === "daily" && own && this.#daily(result.race),
			seedCheck(result.seed, promised.race === result.race ? promised.commitment : result.commitment),
			el(
				"div",
				"row",
				hasClimbed && action("Next rung", () => this.#climb(result), { class: "primary" }),
				open && el("a", { class: "button", href: replay, target: "_blank" }, "Watch the replay"),
				others.length > 0 &&
					button("Report", () => askReport(this.#player, others, "cheating", result.race), { class: "plain" }),
			),
			open &&
				!result.lead_in &&
				own?.status === "won" &&
				shareBox("Beat my time", `${this.#player.site}/ghost/${result.race}/${own.seat}`),
		];
	}

	/** @param {Result} result */
	async #climb({ variant }) {
		await this.#room.leave();
		await raceBot(this.#player, /** @type {VariantId} */ (variant), "ladder");
	}

	/** @param {string} race */
	#daily(race) {
		const box = el("div", { class: "stack", role: "status" });
		this.#player.insist({ type: "get_daily", race }, "daily").then(
			({ table }) => fill(box, ...dailyStanding(table, this.#player.site)),
			(refusal) => fill(box, sentence(refusal)),
		);
		return box;
	}
}
