/** The best public race, live: its leading boards and its standings. */

/** @import { Player } from "../../lib/player.js" */

import { el, write } from "../../lib/dom.js";
import { Gallery } from "../../lib/gallery.js";
import { Bars } from "../../lib/standings.js";
import { leadingBoards, runners, unseen } from "../../lib/watching.js";
import { clock, gameName } from "../../lib/words.js";

const BOARDS = 2;
const TICK_MS = 250;

export class BestRace {
	#player;
	/** @type {string | undefined} */
	#code;
	#heading = el("h2");
	#link = el("a", "button", "Go to the room");
	#gallery = new Gallery();
	#bars = new Bars();
	#note = el("small", "quiet");
	element = el(
		"section",
		{ class: "panel", "aria-label": "The best race", hidden: true },
		el("div", "page-head", this.#heading, this.#link),
		this.#gallery.element,
		this.#bars.element,
		this.#note,
	);

	/** @param {Player} player */
	constructor(player) {
		this.#player = player;
		setInterval(() => this.#draw(), TICK_MS);
	}

	/** Watches this room in place of the last. One that has just closed is left for the next news to replace.
	 * @param {string | undefined} room */
	follow(room) {
		if (room === this.#code) return;
		const player = this.#player;
		if (this.#code) player.ask({ type: "leave", room: this.#code }, "done").catch(() => {});
		player.room = null;
		this.#code = room;
		if (room) player.ask({ type: "watch", room }, "entered").catch(() => {});
	}

	#draw() {
		const { room } = this.#player;
		const race = room && room.code === this.#code && !room.removed ? room.view.race : null;
		this.element.hidden = !race;
		if (!room || !race || document.hidden) return;
		this.#link.href = `/r/${room.code}`;
		write(this.#heading, `${gameName(race.variant)}, ${clock(room.elapsedMs)}`);
		const boards = leadingBoards(room, BOARDS);
		this.#gallery.element.hidden = boards.length === 0;
		this.#gallery.show(race, boards);
		this.#bars.show(runners(room));
		write(this.#note, unseen(room));
	}
}
