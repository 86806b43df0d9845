/** The tournament's best race, and after it the next, for anyone who has no race of their own to go to. */

/** @import { Player } from "../../lib/player.js" */

import { el, write } from "../../lib/dom.js";
import { Gallery } from "../../lib/gallery.js";
import { Bars } from "../../lib/standings.js";
import { Feed, leadingBoards, runners, unseen } from "../../lib/watching.js";
import { clock } from "../../lib/words.js";

const LINGER_MS = 5000; // on a race that is no longer the best, so that its end is seen
const BOARDS_SHOWN = 4;

export class Follower {
	#player;
	/** The room that was asked for last, and when it was last the best. */
	#followed = { code: /** @type {string | null} */ (null), atMs: 0 };
	#heading = el("span");
	#state = el("span");
	#bars = new Bars();
	#feed = new Feed();
	#gallery = new Gallery();
	#note = el("small", "quiet");
	element;

	/** @param {Player} player @param {boolean} hasBoards */
	constructor(player, hasBoards) {
		this.#player = player;
		const heading = el("h2", "", this.#heading, this.#state);
		const facts = el("div", "facts", this.#bars.element, this.#feed.element);
		const more = hasBoards ? [this.#note, this.#gallery.element] : [];
		this.element = el("section", { class: "panel follower", "aria-label": "Best race" }, heading, facts, ...more);
	}

	draw() {
		this.#move();
		const { room } = this.#player;
		const race = room?.code === this.#followed.code && !room.removed && room.view.race;
		this.element.hidden = !race;
		if (!race) return;
		write(this.#state, room.view.result ? "Result" : clock(room.elapsedMs));
		this.#bars.show(runners(room));
		this.#feed.show(room);
		write(this.#note, room.view.result ? "" : unseen(room));
		if (!this.#gallery.element.isConnected) return;
		this.#gallery.show(race, leadingBoards(room, BOARDS_SHOWN));
	}

	#move() {
		const player = this.#player;
		const view = player.tournament?.view;
		const [{ code, atMs }, nowMs] = [this.#followed, performance.now()];
		const best = view?.you?.room ? null : (view?.best_race ?? null);
		if (best !== code && code && nowMs - atMs < LINGER_MS) return;
		this.#followed = { code: best, atMs: nowMs };
		if (best === code) return;
		write(this.#heading, view?.heats[0]?.round_name || "Best race");
		if (player.room?.code === code) player.room = null;
		// A race that cannot be had leaves the table to look at, and the banner tells of a lost connection.
		if (code) player.ask({ type: "leave", room: code }, "done").catch(() => {});
		if (best) player.insist({ type: "watch", room: best }, "entered").catch(() => {});
	}
}
