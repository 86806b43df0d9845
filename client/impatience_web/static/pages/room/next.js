/** The next thing to do, from the moment that the player's own race has ended. */

/** @import { VariantId } from "wire" */
/** @import { Player } from "../../lib/player.js" */
/** @import { Room } from "../../lib/room.js" */

import { goTo } from "../../lib/addresses.js";
import { action, toast } from "../../lib/banner.js";
import { button, dropSecondClick, el, redraw } from "../../lib/dom.js";
import { queueUp } from "../../lib/queue.js";
import { enter, raceBot } from "../../lib/starting.js";
import { isSolo } from "../../lib/words.js";

export class Next {
	element = el("div", "row next");
	#player;
	#room;

	/** @param {Player} player @param {Room} room */
	constructor(player, room) {
		this.#player = player;
		this.#room = room;
		dropSecondClick(this.element);
	}

	draw() {
		const { view, member, can, code: room } = this.#room;
		const { result } = view;
		const own = result?.standings.find(({ player }) => player === this.#player.id);
		const { mode } = result ?? view;
		const mayReady = result !== null && can.includes("ready") && !this.#room.isSpent;
		redraw(this.element, [result?.race, result?.seed, mayReady, member?.ready, isSolo(view)], () => {
			const onward = member && this.#onward(mode, own !== undefined && own.seat === result?.winner);
			const ready = !member?.ready;
			const again = () => this.#player.ask({ type: "ready", room, ready }, "done").catch(toast);
			const label = mode === "rated" ? "Unrated rematch" : isSolo(view) ? "Play again" : "Rematch";
			const look = ready && !onward && "primary";
			const replay = result?.seed && !result.called_off && `/replay/${result.race}${own ? `#${own.seat}` : ""}`;
			return [
				onward,
				mayReady && button(ready ? label : "Not ready", again, { id: "ready", class: look }),
				replay && el("a", { class: "button", href: replay, target: "_blank" }, "Watch the replay"),
				onward && !result && el("span", "quiet", "You will be told the result of this one when it comes."),
			];
		});
	}

	/** Where the mode leads, if not back to the same room. @param {string} mode @param {boolean} hasWon */
	#onward(mode, hasWon) {
		const [player, room] = [this.#player, this.#room];
		const variant = /** @type {VariantId} */ (room.view.settings.variant);
		/** @param {string} label @param {() => unknown} begin */
		const elsewhere = (label, begin) => action(label, () => room.leave().then(begin), { class: "primary" });
		if (mode === "rated")
			return elsewhere("Next match", () => queueUp(player, variant, { cancelled: () => goTo("/") }));
		if (mode === "bot" && hasWon) return elsewhere("Next rung", () => raceBot(player, variant, "ladder"));
		if (mode === "time trial" && room.view.result) {
			return elsewhere("Another time trial", () => enter(player, { type: "time_trial", variant }, "#go"));
		}
		if (mode === "daily" && room.view.result) {
			return el("a", { class: "button primary", href: "/tables#daily" }, "See the day’s table");
		}
		return null;
	}
}
