/** A finished race, and the boards and reviews that the server works out from it when they are first wanted. */

/** @import { BoardView, Replay, Review } from "wire" */
/** @import { Player } from "../../lib/player.js" */

import { cardsHome, FACE_DOWN } from "../../lib/board.js";
import { dealOf } from "../../lib/reviews.js";

/** How far a deal has been worked through: by the cards turned, and once all are, by those home.
 * @param {BoardView} board */
function stage(board) {
	const hidden = board.stock + [...board.piles.flat(), ...board.reserve].filter((card) => card === FACE_DOWN).length;
	return hidden ? -hidden : cardsHome(board);
}

export class Recording {
	/** By seat: the board before the first step and after each. @type {BoardView[][]} */
	boards = [];
	/** By seat: when each card went home. @type {number[][]} */
	timelines = [];
	/** @type {Map<number, Promise<Review>>} */
	#reviews = new Map();

	/** @param {Player} player @param {Replay} replay */
	constructor(player, replay) {
		this.player = player;
		this.replay = replay;
		this.lengthMs = Math.max(1, ...replay.racers.map((run) => run.times_ms.at(-1) ?? 0));
	}

	/** How many steps a racer had taken by a time. @param {number} seat @param {number} ms */
	stepsBy(seat, ms) {
		return this.replay.racers[seat].times_ms.findLastIndex((time) => time <= ms) + 1;
	}

	/** How many steps a racer took to get as far as a board is, or null if they never did.
	 * @param {number} seat @param {BoardView} board */
	stepsTo(seat, board) {
		const wanted = stage(board);
		const steps = this.boards[seat].findIndex((theirs) => stage(theirs) >= wanted);
		return steps < 0 ? null : steps;
	}

	/** @param {number} seat */
	async load(seat) {
		const { moves, times_ms } = this.replay.racers[seat];
		const boards = await this.positions(moves);
		/** @type {number[]} */
		const timeline = [];
		for (const [index, ms] of times_ms.entries()) {
			if (cardsHome(boards[index + 1]) > timeline.length) timeline.push(ms);
		}
		this.boards[seat] = boards;
		this.timelines[seat] = timeline;
	}

	/** @param {string[]} moves */
	async positions(moves) {
		return (await this.player.insist({ type: "get_positions", ...dealOf(this.replay), moves }, "positions")).boards;
	}

	/** @param {number} seat */
	async #fetchReview(seat) {
		const run = { ...dealOf(this.replay), moves: this.replay.racers[seat].moves, race: this.replay.race, seat };
		return (await this.player.ask({ type: "get_review", ...run }, "review")).review;
	}

	/** @param {number} seat */
	review(seat) {
		const review = this.#reviews.get(seat) ?? this.#fetchReview(seat);
		this.#reviews.set(seat, review);
		review.catch(() => this.#reviews.delete(seat));
		return review;
	}
}
