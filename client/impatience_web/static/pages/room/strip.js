/** In a tournament's room: how the tournament stands, and the way on to the next race. */

/** @import { Player } from "../../lib/player.js" */
/** @import { Room } from "../../lib/room.js" */

import { action, toast } from "../../lib/banner.js";
import { el, redraw, write } from "../../lib/dom.js";
import { shareBox } from "../../lib/share.js";
import { progress, titleOf } from "../../lib/tournaments.js";

export class Strip {
	#player;
	#room;
	#heading = el("h2");
	#progress = el("p", { class: "quiet", role: "timer" });
	#yours = el("div", "row");
	#invite = el("div");
	element = el(
		"section",
		{ class: "panel strip", "aria-label": "Tournament", hidden: true },
		this.#heading,
		this.#progress,
		this.#yours,
		this.#invite,
	);

	/** @param {Player} player @param {Room} room */
	constructor(player, room) {
		this.#player = player;
		this.#room = room;
		const { tournament } = room.view;
		if (!tournament) return;
		player.insist({ type: "watch_tournament", tournament }, "tournament").catch(toast);
	}

	draw() {
		const { tournament } = this.#player;
		const { isPlaying, racer, view, code: room } = this.#room;
		this.element.hidden = !tournament || isPlaying || view.phase === "countdown";
		if (!tournament) return;
		const { code, settings, status, you } = tournament.view;
		write(this.#heading, titleOf(settings));
		write(this.#progress, progress(tournament));
		const hasEnded = you?.room === room && racer !== undefined && racer.status !== "playing";
		const isFree = hasEnded && settings.format === "arena";
		const again = () => this.#player.ask({ type: "join_tournament", tournament: code }, "tournament");
		const isOver = status === "finished";
		const invite = settings.format === "league" && settings.rounds === 1 && !isOver && you?.invite;
		this.#invite.hidden = !invite;
		redraw(this.#invite, invite, () => [
			invite && shareBox("Send this to friends", `${this.#player.site}/t/${invite}`),
		]);
		redraw(this.#yours, [you?.text, hasEnded, isOver], () => [
			!hasEnded && el("p", "", you?.text),
			isFree && action("Next race", again, { class: "primary" }),
			el("a", { class: isOver ? "button primary" : "button", href: `/t/${code}` }, isOver ? "Final table" : "Table"),
		]);
	}
}
