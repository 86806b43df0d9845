/** Offers the next quick match, from the moment that the player's own rated race has ended. */

/** @import { VariantId } from "wire" */
/** @import { Player } from "../../lib/player.js" */
/** @import { Room } from "../../lib/room.js" */

import { goTo } from "../../lib/addresses.js";
import { action } from "../../lib/banner.js";
import { el } from "../../lib/dom.js";
import { queueUp } from "../../lib/queue.js";

export class NextMatch {
	#promise = el("span", "quiet", "You will be told the result of this one when it comes.");
	element = el(
		"div",
		{ class: "row", hidden: true },
		action("Next match", () => this.#go(), { class: "primary" }),
		this.#promise,
	);
	#player;
	#room;

	/** @param {Player} player @param {Room} room */
	constructor(player, room) {
		this.#player = player;
		this.#room = room;
		// The second tap of a double one was meant for whatever ended the race.
		this.element.addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });
	}

	draw() {
		const { view, racer, seated } = this.#room;
		const hasEnded = seated && racer && racer.status !== "playing";
		this.element.hidden = !(hasEnded && (view.result ?? view).mode === "rated");
		this.#promise.hidden = view.result !== null;
	}

	async #go() {
		const variant = /** @type {VariantId} */ (this.#room.view.settings.variant);
		await this.#room.leave();
		queueUp(this.#player, variant, { cancelled: () => goTo("/") });
	}
}
