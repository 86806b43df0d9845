/** What can be done in a room at any time: invite an audience, lock and mute it, end its race, and leave. */

/** @import { RoomOptions } from "wire" */
/** @import { Player } from "../../lib/player.js" */
/** @import { Room } from "../../lib/room.js" */
/** @import { People } from "./people.js" */

import { goTo } from "../../lib/addresses.js";
import { action, toast } from "../../lib/banner.js";
import { button, confirmFirst, el, panel, redraw } from "../../lib/dom.js";
import { shareBox } from "../../lib/share.js";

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
		const { can, seated, code: room, view } = this.#room;
		const { locked, muted } = view.settings;
		const watch = `${this.#player.site}/r/${view.watch_code}`;
		redraw(this.#links, watch, () => [
			el("summary", "", "Links for an audience"),
			shareBox("Watch only", watch),
			shareBox("Transparent overlay for a stream", `${watch}?overlay`),
			shareBox("The overlay, with boards", `${watch}?overlay=boards`),
		]);
		/** @param {string} label @param {RoomOptions} options */
		const setter = (label, options) =>
			action(label, () => this.#player.ask({ type: "configure", room, options }, "done"));
		redraw(this.#controls, [can, seated, locked, muted], () => [
			can.includes("lock") && setter(locked ? "Unlock seats" : "Lock seats", { locked: !locked }),
			can.includes("mute") && setter(muted ? "Unmute chat" : "Mute chat", { muted: !muted }),
			can.includes("end_race") && button("End the race now", () => this.#end()),
			seated && button("Leave", () => this.#leave()),
		]);
		this.#controls.hidden = !seated;
	}

	#end() {
		const { code: room, view } = this.#room;
		const end = () => this.#player.ask({ type: "end_race", room, race: view.race?.id ?? "" }, "done").catch(toast);
		confirmFirst("End this race now?", "Everyone is placed as if time were up.", "Race on", "End it", end);
	}

	#leave() {
		const { tournament, phase } = this.#room.view;
		const leave = () => this.#room.leave().then(() => goTo(tournament ? `/t/${tournament}` : "/"), toast);
		if (tournament && (phase === "lobby" || phase === "dealing")) {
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
