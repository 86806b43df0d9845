/**
 * The board as it will be once the commands on their way are answered, as far as the server's list of legal
 * moves can tell. It is worked out afresh from the server's board each time, so it cannot drift from it.
 */

/** @import { BoardView } from "wire" */
/** @import { Room } from "../../lib/room.js" */
/** @typedef {{source: string, target: string, cards: number, text: string}} Move */
/**
 * @typedef {object} PredictedBoard
 * @property {BoardView} board its `moves` are legal, and unless `isExact` there may be more
 * @property {boolean} isExact whether this is the server's own board, with nothing on its way
 * @property {string[]} shown the commands without an answer that the board shows
 * @property {string[]} waiting those behind them, which it cannot show yet
 */

import { cardsOf, FACE_DOWN } from "../../lib/board.js";

/** @param {string} text @returns {Move} */
export const parse = (text) => ({
	source: text.charAt(0),
	target: text.charAt(1),
	cards: Number(text.slice(3) || 1),
	text,
});

/** The listed move that a command means, if just one can be meant.
 * @param {BoardView} board @param {string} command @param {boolean} isExact */
export function listed({ moves }, command, isExact) {
	if (!command.endsWith("*")) return moves.find((move) => move === command);
	const named = command.slice(0, -1);
	const fits = moves.filter((move) => move.startsWith(named));
	// A pile's obvious move is its first, which only a whole list can tell.
	return (named.length === 1 ? isExact : fits.length === 1) ? fits[0] : undefined;
}

/** A card that the move uncovers or draws keeps its back. Moves between other piles stay listed.
 * @param {BoardView} before @param {string} move */
function after(before, move) {
	const board = structuredClone(before);
	const { source, target, cards } = parse(move);
	if (move === "d") {
		board.stock -= 1;
		board.waste.push(FACE_DOWN);
	} else {
		const group = cardsOf(board, source).splice(-cards);
		if (target === "f") board.home[group[0].charAt(1)] += 1;
		else cardsOf(board, target).push(...group);
	}
	const touched = move === "d" ? ["w"] : [source, target].filter((key) => key !== "f");
	board.moves = board.moves.filter((other) =>
		other === "d" ? board.stock > 0 : !touched.includes(other.charAt(0)) && !touched.includes(other.charAt(1)),
	);
	return board;
}

/** @param {Room} room @returns {PredictedBoard | null} */
export function predictedBoard({ view, sent }) {
	let { board } = view;
	if (!board) return null;
	/** @type {[string[], string[]]} */
	const [shown, waiting] = [[], []];
	// After a reconnection the view may count commands whose answers are still to come.
	for (const { n, move: command } of sent.filter(({ race, n }) => race === view.race?.id && n > view.n)) {
		const move = n === view.n + shown.length + 1 && listed(board, command, shown.length === 0);
		if (move) {
			board = after(board, move);
			shown.push(move);
		} else waiting.push(command);
	}
	return { board, isExact: shown.length + waiting.length === 0, shown, waiting };
}
