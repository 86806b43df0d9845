/** The form for a new tournament. */

/** @import { TournamentOptions } from "wire" */
/** @import { Player } from "../../lib/player.js" */

import { goTo } from "../../lib/addresses.js";
import { askForm } from "../../lib/banner.js";
import { el, field, numberBox, select } from "../../lib/dom.js";
import { GAMES, GRADES, WATCHING } from "../../lib/words.js";

const FORMATS = {
	rounds: "Rounds: all race each deal, for points",
	knockout: "Knockout: head to head",
	arena: "Arena: race after race, for a set time",
};

/** Each option is in a control of its name. @param {Player} player @param {string} game */
export function askTournament(player, game) {
	const title = el("input", { name: "title", maxlength: 60, autocomplete: "off" });
	const format = select(FORMATS, "rounds", { name: "format", change: () => fit() });
	const variant = select(GAMES, game, { name: "variant" });
	const grade = select(GRADES, "easy", { name: "grade" });
	const watching = select(WATCHING, "delayed", { name: "watching" });
	const bestOf = select({ 1: "1", 3: "3", 5: "5", 7: "7", 9: "9" }, "1", { name: "best_of" });
	const [rounds, cut] = [numberBox("rounds", 3, 1, 20), numberBox("cut", 0, 0, 1000)];
	const minutes = numberBox("minutes", 30, 0.01, 360, "any");
	const limit = numberBox("time_limit_s", 10, 0.01, 60, "any");
	const ready = numberBox("ready_s", 30, 1, 300, "any");
	const countdown = numberBox("countdown_s", 5, 0, 60, "any");
	const pause = numberBox("break_s", 20, 0, 3600, "any");
	const start = el("input", { name: "starts_at_ms", type: "datetime-local" });
	const listed = el("input", { name: "public", type: "checkbox" });
	/** @type {Record<string, HTMLElement[]>} */
	const fields = {
		rounds: [field("Rounds", rounds), field("Places cut after each", cut)],
		knockout: [field("Best of", bestOf)],
		arena: [field("Minutes in all", minutes)],
	};
	/** @type {Record<string, (HTMLInputElement | HTMLSelectElement)[]>} */
	const boxes = { rounds: [rounds, cut], knockout: [bestOf], arena: [minutes] };

	function fit() {
		for (const name in fields) {
			for (const part of fields[name]) part.hidden = name !== format.value;
			for (const box of boxes[name]) box.disabled = name !== format.value;
		}
	}

	async function create() {
		const numbers = [...boxes[format.value], ready, countdown, pause].map((box) => [box.name, Number(box.value)]);
		const options = /** @type {TournamentOptions} */ ({
			...Object.fromEntries([title, format, variant, grade, watching].map((box) => [box.name, box.value.trim()])),
			...Object.fromEntries(numbers),
			time_limit_s: limit.valueAsNumber * 60,
			starts_at_ms: start.value ? new Date(start.value).getTime() : null,
			public: listed.checked,
		});
		const { view } = await player.ask({ type: "create_tournament", options }, "tournament");
		await goTo(`/t/${view.code}`);
	}

	const rarer = [
		field("Deal", grade),
		field("Spectators see", watching),
		field("Seconds to say ready", ready),
		field("Countdown, in seconds", countdown),
		field("Break, in seconds", pause),
	];
	fit();
	askForm(
		"New tournament",
		"Open the tournament",
		create,
		field("Title", title),
		field("Format", format),
		el("div", "pairs", field("Game", variant), field("Minutes for a race", limit), ...Object.values(fields).flat()),
		field("Starts, by your clock (empty: on your word)", start),
		el("label", "tick", listed, "List it publicly"),
		el("details", "", el("summary", "", "More options"), el("div", "pairs", ...rarer)),
	);
}
