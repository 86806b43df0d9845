/** The racer's own review. It comes as soon as they end, and again with hindsight once the deal is open. */

/** @import { Player } from "../../lib/player.js" */
/** @import { Room } from "../../lib/room.js" */

import { sentence } from "../../lib/banner.js";
import { button, el, fill } from "../../lib/dom.js";
import { reviewParts } from "../../lib/reviews.js";

export class OwnReview {
	#body = el("div", { class: "stack", role: "status" });
	element = el("section", { class: "panel", "aria-label": "Review", hidden: true }, el("h2", "", "Review"), this.#body);
	#player;
	#room;
	/** What was last asked for: the race, and whether it was over. */
	#asked = { race: "", isOver: false };

	/** @param {Player} player @param {Room} room */
	constructor(player, room) {
		this.#player = player;
		this.#room = room;
	}

	draw() {
		const { view, racer, isPlaying } = this.#room;
		const { phase, race, result, n } = view;
		const isOver = phase === "finished";
		const ran = result?.standings.some(({ player, moves }) => player === this.#player.id && moves > 0);
		const hasEnded = isOver ? ran && !result?.called_off : phase === "racing" && racer && !isPlaying && n > 0;
		const id = isOver ? result?.race : race?.id;
		this.element.hidden = !(hasEnded && id);
		if (!(hasEnded && id) || (id === this.#asked.race && isOver === this.#asked.isOver)) return;
		if (id !== this.#asked.race) fill(this.#body, el("p", "quiet", "Reviewing your game…"));
		this.#asked = { race: id, isOver };
		this.#fetch();
	}

	async #fetch() {
		const asked = this.#asked;
		const request = /** @type {const} */ ({ type: "get_own_review", room: this.#room.code, race: asked.race });
		const parts = await this.#player.insist(request, "review").then(
			({ review }) => reviewParts(this.#player, review),
			(refusal) => [
				el("p", "review", `No review: ${sentence(refusal)}`),
				el(
					"div",
					"row",
					button("Try again", () => this.#fetch()),
				),
			],
		);
		if (asked === this.#asked) fill(this.#body, ...parts);
	}
}
