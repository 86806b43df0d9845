/** The review of a run: what each move cost, where the time went, and the positions that it points to. */

/** @import { BoardView, Mistake, Replay, Review, VariantId } from "wire" */
/** @import { Child } from "./dom.js" */
/** @import { Player } from "./player.js" */

import { action } from "./banner.js";
import { Board, cardsOf } from "./board.js";
import { el, svg, table } from "./dom.js";
import { enter } from "./starting.js";
import { fineClock, seconds, stepName } from "./words.js";

const IDLE_NAMED = 20;
const LEAST_SCALE = 10; // cards, so that a small cost looks small

/** @param {Pick<Replay, "variant" | "seed">} deal */
export const dealOf = ({ variant, seed }) => ({ variant: /** @type {VariantId} */ (variant), seed });

/** `opened` hears how many steps come before a position that is opened.
 * @param {Player} player @param {Review} review @param {(steps: number) => void} [opened] @returns {Child[]} */
export function reviewParts(player, review, opened) {
	const { summary, avoidable, mistakes, costs, moves_before } = review;
	const again = tryAgain(player, review, moves_before);
	/** @param {Mistake} mistake */
	const shown = ({ number, cost, text, board, better, moves_before }) =>
		position(
			[el("b", "", `Move ${number} cost ${cost.toFixed(1)} cards.`), text],
			() => [felt(review.variant, board, better[0], "Better"), tryAgain(player, review, moves_before)],
			() => opened?.(number - 1),
		);
	return [
		el("p", "review", avoidable !== null && el("b", "", avoidable ? "A mistake" : "Bad luck"), summary),
		again && el("div", "row", again),
		costs.some(Boolean) && costGraph(review),
		mistakes.length > 0 && el("div", "", ...mistakes.map(shown)),
		...speedParts(review, opened),
	];
}

/** @param {Review} review @param {(steps: number) => void} [opened] @returns {Child[]} */
function speedParts({ variant, pace, splits, against, thinks, idle }, opened) {
	if (!pace && !splits.length && !thinks.length) return [];
	const isCompared = splits.some(({ gained_ms }) => gained_ms !== null);
	/** @param {number | null} ms */
	const gained = (ms) =>
		ms === null ? "–" : el("span", ms < 0 ? "bad" : "good", `${ms < 0 ? "−" : "+"}${seconds(Math.abs(ms))}`);
	const rows = splits.map(({ label, at_ms, took_ms, gained_ms }) => [
		label,
		fineClock(at_ms),
		isCompared ? gained(gained_ms) : seconds(took_ms),
	]);
	const positions = thinks.map(({ number, ms, board, move }) =>
		position(
			[el("b", "", `Move ${number} took ${seconds(ms)}.`), "One of your longest thinks."],
			() => [felt(variant, board, move, "Played")],
			() => opened?.(number - 1),
		),
	);
	const numbers = `${idle.slice(0, IDLE_NAMED).join(", ")}${idle.length > IDLE_NAMED ? "…" : ""}`;
	return [
		el("h3", "", "Speed"),
		pace && el("p", "", pace),
		rows.length > 0 && el("div", "splits", table(["Stage", "At", isCompared ? `Gained on ${against}` : "Took"], rows)),
		positions.length > 0 && el("div", "", ...positions),
		idle.length > 0 && el("small", "quiet", `Moves that achieved nothing: ${numbers}`),
	];
}

/** A line that opens to show a board, which is drawn only then.
 * @param {Child[]} line @param {() => Child[]} build @param {() => void} opened */
function position(line, build, opened) {
	const toggle = () => {
		if (!box.open) return;
		if (box.children.length === 1) box.append(el("div", "", ...build()));
		opened();
	};
	/** @type {HTMLDetailsElement} */
	const box = el("details", { class: "position", toggle }, el("summary", "", ...line));
	return box;
}

/** A position, on which one move can be pointed out. */
export class MarkedBoard extends Board {
	#shown;

	/** @param {string} variant @param {BoardView} view */
	constructor(variant, view) {
		super("The position");
		this.#shown = view;
		this.show(view, variant);
	}

	/** @param {string} move */
	mark(move) {
		for (const element of this.element.querySelectorAll(".pointed")) element.classList.remove("pointed");
		const [, source, target, count = "1"] = /^([1-7wr])([1-7f])(?:x(\d+))?$/.exec(move) ?? [];
		const card = source && cardsOf(this.#shown, source).at(-count);
		const marked = card ? [this.face(card), this.pile(target === "f" ? card.charAt(1) : target)] : [this.pile(move)];
		for (const element of marked) element?.classList.add("pointed");
	}
}

/** @param {string} variant @param {BoardView} view @param {string} move @param {string} label */
function felt(variant, view, move, label) {
	const board = new MarkedBoard(variant, view);
	board.mark(move);
	return el("div", "felt", board.element, el("p", "message", `${label}: ${stepName(move)}`));
}

/** @param {Review} review */
function costGraph({ costs, mistakes }) {
	const [left, right, top, bottom] = [22, 294, 8, 52];
	const most = Math.ceil(Math.max(LEAST_SCALE, ...costs));
	const pitch = (right - left) / costs.length;
	const width = Math.min(Math.max(pitch - 1, 2), 10);
	const bars = costs.map((cost, index) => {
		const height = Math.max(1, ((bottom - top) * cost) / most);
		const kind = mistakes.some(({ number }) => number === index + 1) ? "cost named" : "cost";
		const bar = { class: kind, x: left + (index + 0.5) * pitch - width / 2, y: bottom - height, width, height };
		return cost > 0 && svg("rect", bar, svg("title", {}, `Move ${index + 1}: ${cost.toFixed(1)} cards`));
	});
	const grid = [
		[top, most],
		[bottom, 0],
	].flatMap(([y, cards]) => [
		svg("path", { class: "rule", d: `M${left} ${y}H${right}` }),
		svg("text", { x: left - 6, y, dy: 3, "text-anchor": "end" }, String(cards)),
	]);
	const ends = [
		svg("text", { x: left, y: bottom + 13 }, "move 1"),
		svg("text", { x: right, y: bottom + 13, "text-anchor": "end" }, String(costs.length)),
	];
	const label = `${costs.filter(Boolean).length} of ${costs.length} moves cost something`;
	const attributes = { class: "chart costs", viewBox: "0 0 300 68", role: "img", "aria-label": label };
	const caption = "What each move cost, in cards that careful play could expect to get home";
	return el("figure", "", el("figcaption", "quiet", caption), svg("svg", attributes, ...grid, ...ends, ...bars));
}

/** @param {Player} player @param {Review} review @param {string[] | null} moves */
function tryAgain(player, { variant, seed }, moves) {
	if (!seed || !moves) return null;
	const request = /** @type {const} */ ({ type: "practise", ...dealOf({ variant, seed }), moves });
	const title = "Practise from just before this move, unrated";
	return action("Try it from here", () => enter(player, request, "#go"), { title });
}
