/** What can be done in a room at any time: invite an audience, use the host's tools, and leave. */

/** @import { Player } from "../../lib/player.js" */
/** @import { Room } from "../../lib/room.js" */
/** @import { People } from "./people.js" */

import { goTo } from "../../lib/addresses.js";
import { toast } from "../../lib/banner.js";
import { button, confirmFirst, el, panel, redraw } from "../../lib/dom.js";
import { shareBox } from "../../lib/share.js";
import { hostButton } from "./host.js";

export class Extras {
	#player;
	#room;
	#links = el("details");
	#controls = el("div", "row");

	/** @param {Player} player @param {Room} room @param {People} people */
	constructor(player, room, people) {
		this.element = panel("Room", people.element, this.#links, this.#controls);
		this.#player = player;
		this.#room = room;
	}

	draw() {
		const { can, seated, view } = this.#room;
		const watch = `${this.#player.site}/r/${view.watch_code}`;
		redraw(this.#links, watch, () => [
			el("summary", "", "Links for an audience"),
			shareBox("Watch only", watch),
			shareBox("Transparent overlay for a stream", `${watch}?overlay`),
			shareBox("The overlay, with boards", `${watch}?overlay=boards`),
		]);
		// Between races the lobby has the host's button.
		const isBetween = view.phase === "lobby" || view.phase === "finished";
		redraw(this.#controls, [can, seated, isBetween], () => [
			!isBetween && hostButton(this.#player, this.#room),
			seated && button("Leave", () => this.#leave()),
		]);
		this.#controls.hidden = !seated;
	}

	#leave() {
		const { tournament, phase } = this.#room.view;
		const leave = () => this.#room.leave().then(() => goTo(tournament ? `/t/${tournament}` : "/"), toast);
		const isCalled = Boolean(this.#room.view.waiting?.until_at_ms); // a league sets no time to say ready
		if (tournament && (phase === "dealing" || (phase === "lobby" && isCalled))) {
			return confirmFirst(
				"Give up this race?",
				"You stay in the tournament, but lose this race.",
				"Stay",
				"Leave",
				leave,
			);
		}
		if (this.#room.racer?.status !== "playing") return leave();
		confirmFirst("Leave this race?", "Leaving resigns it, and gives up your seat.", "Stay", "Leave", leave);
	}
}
