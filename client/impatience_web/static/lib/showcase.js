/** A board in play that costs the server nothing to keep moving: the opening of a good recent race, or of a stock deal. */

/** @import { BoardView, VariantId } from "wire" */
/** @import { Player } from "./player.js" */
/** @typedef {{variant: VariantId, seed: string, moves: string[], timesMs: number[], title: string, link?: string}} Opening */

import { Board, cardsHome, stillness } from "./board.js";
import { button, el, fill, write } from "./dom.js";
import { gameName } from "./words.js";

const MOVES = 30; // since each board is some 400 bytes
const TICK_MS = 100;
const REST_MS = 3000; // on the last position, before it starts again
const SAMPLE = "62 6f 26x2 21 21 37 24 42x2 d w4 74x2 7f d d d d w2 d d d wf d wf 5f 56 45x4 41 w1 43 14x5".split(" ");
const SAMPLE_STEP_MS = 1200;

/** @param {Player} player @returns {Promise<Opening>} */
async function opening(player) {
	const featured = await player.ask({ type: "get_featured" }, "replay").catch(() => null);
	if (!featured) {
		const timesMs = SAMPLE.map((_, index) => (index + 1) * SAMPLE_STEP_MS);
		return { variant: "munger", seed: "library-1", moves: SAMPLE, timesMs, title: gameName("munger") };
	}
	const { race, variant, seed, racers, standings } = featured.replay;
	const { seat } = standings[0];
	const { name, moves, times_ms } = racers[seat];
	return {
		variant: /** @type {VariantId} */ (variant),
		seed,
		moves: moves.slice(0, MOVES),
		timesMs: times_ms.slice(0, MOVES),
		title: name,
		link: `/replay/${race}#${seat}`,
	};
}

/** Fills `element`, and plays while that is on show. @param {Player} player @param {HTMLElement} element */
export async function showcase(player, element) {
	const { variant, seed, moves, timesMs, title, link } = await opening(player);
	const { boards } = await player.insist({ type: "get_positions", variant, seed, moves }, "positions");
	const [board, home] = [new Board("The board"), el("span", "count")];
	let [ms, isPlaying] = [0, !stillness.matches];
	/** @type {BoardView | undefined} */
	let shown;

	function draw() {
		const view = boards[timesMs.findLastIndex((time) => time <= ms) + 1];
		if (view !== shown) board.show(view, variant);
		shown = view;
		write(home, `${cardsHome(view)} home`);
		write(pause, isPlaying ? "Pause" : "Play");
	}

	const toggle = () => {
		isPlaying = !isPlaying;
		draw();
	};
	const pause = button("", toggle, { class: "plain" });
	const named = el("span", "nameplate", el("bdi", "", title), link && el("a", { class: "tag", href: link }, "replay"));
	fill(element, el("div", "title", named, home, pause), board.element);
	draw();
	setInterval(() => {
		if (!isPlaying || element.hidden || document.hidden) return;
		ms = (ms + TICK_MS) % ((timesMs.at(-1) ?? 0) + REST_MS);
		draw();
	}, TICK_MS);
}
