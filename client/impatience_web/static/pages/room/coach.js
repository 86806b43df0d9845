/** The guided game: shows each step with its gesture or keys, and holds the learner to it. */

/** @import { Lesson, VariantId } from "wire" */
/** @import { Player } from "../../lib/player.js" */
/** @import { Room } from "../../lib/room.js" */

import { goTo } from "../../lib/addresses.js";
import { action } from "../../lib/banner.js";
import { button, el, redraw } from "../../lib/dom.js";
import { learn, raceBot, TAUGHT } from "../../lib/starting.js";
import { load, save } from "../../lib/storage.js";
import { gameName, isTouch } from "../../lib/words.js";
import { parse } from "./prediction.js";

const KEY = "impatience.v1.lesson";

/** @param {string} move */
function gesture(move) {
	const [Tap, tap] = isTouch() ? ["Tap", "tap"] : ["Click", "click"];
	const named = { d: [`${Tap} the stock`, "d"], sweep: [`${Tap} Sweep, under the cards`, "s"] }[move];
	const [pointer, keys] = named ?? [`Drag the marked card, or ${tap} it and then its place`, move.slice(0, 2)];
	return isTouch() ? [`${pointer}.`] : [`${pointer}, or press `, ...[...keys].map((key) => el("kbd", "", key))];
}

export class Coach {
	element = el("section", { class: "panel coach", "aria-label": "Guide", "aria-live": "polite" });
	#player;
	#room;
	#lesson;
	/** The steps before this one are done with, including those that the server does not count. */
	#passed;

	/** @param {Player} player @param {Room} room @param {Lesson} lesson */
	constructor(player, room, lesson) {
		this.#player = player;
		this.#room = room;
		this.#lesson = lesson;
		const kept = load("localStorage", KEY);
		this.#passed = kept?.room === room.code ? Number(kept.passed) : 0;
	}

	/** It follows the server's count of commands, so a reload goes on where the learner was. */
	get #index() {
		const { steps } = this.#lesson;
		const { n, phase } = this.#room.view;
		const counted = [...steps.keys()].filter((index) => steps[index].move && !steps[index].illegal);
		const reached = phase === "finished" ? steps.length : n && (counted[n - 1] ?? steps.length) + 1;
		return Math.min(Math.max(reached, this.#passed), steps.length - 1);
	}

	/** Whether steps are still to come. At the last, the rest of the deal is the learner's. */
	get isGuiding() {
		return this.#index < this.#lesson.steps.length - 1;
	}

	/** The move that the learner is to make now. */
	get move() {
		return this.isGuiding && !this.#room.sent.length ? this.#lesson.steps[this.#index].move : null;
	}

	/** The command to send for what the learner did, or null if that would spoil the steps to come.
	 * @param {string} command */
	admit(command) {
		const { move } = this;
		if (!this.isGuiding) return command;
		return move && (command === move || command === `${parse(move).source}${parse(move).target}*`) ? move : null;
	}

	wasRefused() {
		if (this.#lesson.steps[this.#index].illegal) this.#next();
	}

	draw() {
		const { steps, variant } = this.#lesson;
		const index = this.#index;
		const { text, move } = steps[index];
		const isOver = this.#room.view.phase === "finished";
		redraw(this.element, [index, isOver], () => [
			el(
				"div",
				"row",
				el("h2", "", `${gameName(variant)} `, el("small", "quiet", `${index + 1} of ${steps.length}`)),
				action(this.isGuiding ? "Skip" : "Leave", () => this.#leaveFor(async () => goTo("/")), {
					class: "plain",
				}),
			),
			!isOver && el("p", "", text),
			move && el("p", "quiet gesture", ...gesture(move)),
			!move && this.isGuiding && button("Next", () => this.#next(), { class: "primary" }),
			!this.isGuiding && el("div", "row", ...this.#onward()),
		]);
	}

	#next() {
		this.#passed = this.#index + 1;
		save("localStorage", KEY, { room: this.#room.code, passed: this.#passed });
		this.#player.changed();
	}

	#onward() {
		const player = this.#player;
		const variant = /** @type {VariantId} */ (this.#lesson.variant);
		const others = TAUGHT.filter((other) => other !== variant);
		return [
			action("Race a gentle bot", () => this.#leaveFor(() => raceBot(player, variant, "gentle")), { class: "primary" }),
			...others.map((other) => action(`Learn ${gameName(other)}`, () => this.#leaveFor(() => learn(player, other)))),
		];
	}

	/** @param {() => Promise<unknown>} next */
	async #leaveFor(next) {
		await this.#room.leave();
		await next();
	}
}
