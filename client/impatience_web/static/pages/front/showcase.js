/** While no race is on, plays a good recent one, marked as a replay. */

/** @import { BoardView, Replay } from "wire" */
/** @import { Player } from "../../lib/player.js" */

import { cardsHome, stillness } from "../../lib/board.js";
import { button, el, fill, write } from "../../lib/dom.js";
import { Gallery } from "../../lib/gallery.js";
import { dealOf } from "../../lib/reviews.js";
import { clock, dateTime, gameName } from "../../lib/words.js";

const BOARDS_SHOWN = 2;
const TICK_MS = 100;
const REST_MS = 5000; // on the last position, before it starts again

export class Showcase {
	element = el("section", { class: "panel showcase", "aria-label": "A recent race" });
	#replay;
	#boards;
	#ms = 0;
	#isPlaying = !stillness.matches;
	#gallery = new Gallery();
	#time = el("span", "time");
	#pause = button("", () => this.#toggle());

	/** Null if the server has no race to show. @param {Player} player */
	static async fetch(player) {
		try {
			const { replay } = await player.ask({ type: "get_featured" }, "replay");
			const boards = new Map();
			for (const { seat } of replay.standings.slice(0, BOARDS_SHOWN)) {
				const { moves } = replay.racers[seat];
				boards.set(seat, (await player.ask({ type: "get_positions", ...dealOf(replay), moves }, "positions")).boards);
			}
			return new Showcase(replay, boards);
		} catch {
			return null;
		}
	}

	/** @param {Replay} replay @param {Map<number, BoardView[]>} boards by seat, before each step and after the last */
	constructor(replay, boards) {
		this.#replay = replay;
		this.#boards = boards;
		const about = `No race is on just now. This is ${gameName(replay.variant)}, from ${dateTime(replay.started_at_ms)}.`;
		const link = el("a", { class: "button", href: `/replay/${replay.race}` }, "Open the replay");
		fill(
			this.element,
			el("h2", "", "A recent race ", el("span", "tag", "replay")),
			el("p", "quiet", about),
			this.#gallery.element,
			el("div", "row", this.#pause, link, this.#time),
		);
		setInterval(() => this.#tick(), TICK_MS);
		this.#draw();
	}

	#toggle() {
		this.#isPlaying = !this.#isPlaying;
		this.#draw();
	}

	#tick() {
		if (!this.#isPlaying || this.element.hidden || document.hidden) return;
		this.#ms = (this.#ms + TICK_MS) % (this.#replay.standings[0].home_ms + REST_MS);
		this.#draw();
	}

	#draw() {
		const { race, variant, racers, standings } = this.#replay;
		const ms = Math.min(this.#ms, standings[0].home_ms);
		const seen = [...this.#boards].map(([seat, boards]) => {
			const board = boards[racers[seat].times_ms.findLastIndex((time) => time <= ms) + 1];
			const racer = /** @type {const} */ ({ ...racers[seat], home: cardsHome(board), status: "playing" });
			return { seat, racer, board, caption: "" };
		});
		this.#gallery.show({ id: race, variant }, seen);
		write(this.#time, clock(ms));
		write(this.#pause, this.#isPlaying ? "Pause" : "Play");
	}
}
