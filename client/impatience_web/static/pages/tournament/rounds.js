/** The runs of one round of a league, which link to their replays once its deal has opened. */

/** @import { TournamentView } from "wire" */
/** @import { Player } from "../../lib/player.js" */

import { sentence } from "../../lib/banner.js";
import { button, el, fill, panel, redraw, select, table } from "../../lib/dom.js";
import { fineClock, nameplate } from "../../lib/words.js";

const ROWS = 50;
const SEALED_MS = 10_000; // between looks at a closed round whose last race is still on

export class Rounds {
	#player;
	#chooser = el("div", "row");
	#runs = el("div", "stack");
	/** Null follows the latest that has closed. @type {number | null} */
	#chosen = null;
	#shown = "";
	#timer = 0;
	element = panel("Rounds and replays", this.#chooser, this.#runs);

	/** @param {Player} player */
	constructor(player) {
		this.#player = player;
	}

	/** @param {TournamentView} view */
	draw(view) {
		const { settings, round, rounds, until_at_ms, standings } = view;
		const closed = until_at_ms === null ? round : round - 1;
		this.element.hidden = settings.format !== "league" || round === 0 || (rounds === 1 && !closed);
		if (this.element.hidden) return;
		const number = this.#chosen ?? Math.max(closed, 1);
		this.#chooser.hidden = rounds === 1;
		redraw(this.#chooser, [round, number], () => {
			const names = Array.from({ length: round }, (_, index) => [index + 1, `Round ${index + 1}`]);
			/** @param {Event} event */
			const change = ({ target }) => {
				this.#chosen = Number(/** @type {HTMLSelectElement} */ (target).value);
				this.draw(this.#player.tournament?.view ?? view);
			};
			return [select(Object.fromEntries(names), String(number), { id: "round", "aria-label": "Round", change })];
		});
		const facts = JSON.stringify([number, closed, standings.map(({ name, scores }) => [name, scores[number - 1]])]);
		if (facts !== this.#shown) this.#fetch(view.code, number, number <= closed, facts);
	}

	/** @param {string} tournament @param {number} round @param {boolean} hasClosed @param {string} facts */
	async #fetch(tournament, round, hasClosed, facts) {
		this.#shown = facts;
		clearTimeout(this.#timer);
		const answer = await this.#player.insist({ type: "get_round", tournament, round }, "round").catch(sentence);
		if (facts !== this.#shown) return;
		if (typeof answer === "string") return fill(this.#runs, el("p", "bad", answer));
		const { lines, text, replays_open } = answer.table;
		if (hasClosed && !replays_open)
			this.#timer = setTimeout(() => this.#fetch(tournament, round, true, facts), SEALED_MS);
		/** @param {number} most */
		const show = (most) => {
			const shown = lines.filter((line, index) => index < most || line.player === this.#player.id);
			const rows = shown.map((line) => [
				String(line.place),
				nameplate(line, line.player === this.#player.id && "you"),
				String(line.home),
				line.home ? fineClock(line.time_ms) : "–",
				line.race === null
					? "Sealed"
					: el("a", { href: `/replay/${line.race}`, "aria-label": `Replay of ${line.name}` }, "Replay"),
			]);
			fill(
				this.#runs,
				el("p", "quiet", text),
				rows.length > 0 && table(["#", "Player", "Home", "Time", "Moves"], rows),
				lines.length > shown.length && button("Show the whole round", () => show(lines.length)),
			);
		};
		show(ROWS);
	}
}
