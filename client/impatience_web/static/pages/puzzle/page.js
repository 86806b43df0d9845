/** One puzzle after another: a board, the choices on it, and the reason once one is made. */

/** @import { Puzzle, VariantId } from "wire" */

import { autoJoin } from "../../lib/autojoin.js";
import { action, sentence, showConnection } from "../../lib/banner.js";
import { el, fill, fillPage } from "../../lib/dom.js";
import { Player } from "../../lib/player.js";
import { MarkedBoard } from "../../lib/reviews.js";
import { gameName } from "../../lib/words.js";

/** @param {string} variant */
export async function open(variant) {
	const player = new Player();
	showConnection(player);
	autoJoin(player);
	const body = el("div", "stack");
	fillPage(el("div", "stack puzzle", el("h1", "", `${gameName(variant)} puzzle`), body));

	const next = async () => {
		fill(body, el("p", { class: "quiet", role: "status" }, "Finding a puzzle…"));
		try {
			const request = /** @type {const} */ ({ type: "get_puzzle", variant: /** @type {VariantId} */ (variant) });
			fill(body, ...parts(player, (await player.insist(request, "puzzle")).puzzle, next));
		} catch (refusal) {
			fill(body, el("p", "note", sentence(refusal)), el("div", "row", action("Try again", next)));
		}
	};
	await next();
}

/** @param {Player} player @param {Puzzle} puzzle @param {() => Promise<void>} next */
function parts(player, { id, variant, board: view, choices, own }, next) {
	const board = new MarkedBoard(variant, view);
	const told = el("div", { class: "stack", role: "status", tabindex: -1 });
	const list = el("fieldset", { class: "stack", "aria-label": "Choices" });
	/** @param {string} move */
	const point = (move) => !list.disabled && board.mark(move.split(" ")[0]);
	/** @param {string} move */
	const choose = async (move) => {
		list.disabled = true;
		try {
			const { verdict } = await player.ask({ type: "answer_puzzle", puzzle: id, move }, "puzzle_verdict");
			board.mark(verdict.good[0].split(" ")[0]);
			for (const [index, choice] of choices.entries()) {
				if (verdict.good.includes(choice.move)) list.children[index].prepend("✓ ");
			}
			const heading = el("b", "", verdict.correct ? "Right!" : "Not that one");
			const onward = el("div", "row", action("Next puzzle", next, { class: "primary" }));
			fill(told, el("p", "review", heading, verdict.text), onward);
			told.focus();
		} catch (refusal) {
			list.disabled = false;
			throw refusal;
		}
	};
	const buttons = choices.map(({ move, text }) =>
		action(text, () => choose(move), { pointerenter: () => point(move), focus: () => point(move) }),
	);
	fill(list, ...buttons);
	const whose = own ? `This is from one of your own games, with ${own} waiting. ` : "";
	const question = el("section", "panel", el("p", "", `${whose}Which is best, from the cards in sight?`), list, told);
	return [el("div", "exercise", el("div", "felt", board.element), question)];
}
