/** Takes an entrant to each race that a tournament calls them to, from any page. */

/** @import { Player } from "./player.js" */

import { toast } from "./banner.js";
import { call } from "./calling.js";
import { el, redraw } from "./dom.js";
import { enter } from "./starting.js";
import { load, save } from "./storage.js";

const SEAT_KEY = "impatience.v1.called"; // the last such room in which this tab had the seat
const LOOK_MS = 500;

/** Whether something has been typed on this page that leaving it would lose. */
function hasDraft() {
	const boxes = /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll("input, textarea")]);
	return boxes.some(
		({ type, value, defaultValue, offsetParent }) =>
			type.startsWith("text") && offsetParent && value.trim() && value !== defaultValue,
	);
}

/**
 * Of several tabs only the one in sight goes, and none takes a seat from another. A tab that has left its seat to
 * look at something goes back as the race begins. One that is racing, or holds a draft, shows the call and waits.
 * @param {Player} player
 */
export function autoJoin(player) {
	const banner = el("div", { class: "banner call", role: "alert" });
	let [announced, answered, awaited] = ["", "", ""];
	let timer = 0;

	/** @param {string} room @param {boolean} isHeld */
	const show = (room, isHeld) => {
		const parent = document.querySelector("dialog[open]") ?? document.body;
		if (banner.parentNode !== parent) parent.append(banner);
		const go = () => enter(player, { type: "join", room }).catch(toast);
		const inNewTab = () => player.identity.keep({ room });
		redraw(banner, [room, isHeld], () => [
			"Your tournament race is ready.",
			isHeld
				? el("a", { class: "button", href: `/r/${room}`, target: "_blank", click: inNewTab }, "Race in a new tab")
				: el("button", { type: "button", click: go }, "Go to it"),
		]);
	};

	const follow = () => {
		clearTimeout(timer);
		const { room, has_begun } = player.called ?? player.tournament?.view.you ?? {};
		if (!room) return banner.remove();
		if (room === player.room?.code && player.room.seated) {
			if (answered !== room) save("sessionStorage", SEAT_KEY, room);
			answered = room;
			return banner.remove();
		}
		const hasSeat = room === player.identity.kept.room;
		const wasHere = room === load("sessionStorage", SEAT_KEY);
		if (!has_begun) awaited = room;
		if (room === answered || (hasSeat && !(wasHere && awaited === room))) return banner.remove();
		if (room !== announced) call("Your race is ready");
		announced = room;
		const isHeld = hasDraft();
		if (document.hidden || isHeld || player.room?.isPlaying || (hasSeat && !has_begun)) {
			timer = setTimeout(follow, LOOK_MS);
			return show(room, isHeld);
		}
		answered = room;
		enter(player, { type: "join", room }).catch(toast);
	};
	player.addEventListener("change", follow);
	document.addEventListener("visibilitychange", follow);
	follow();
}
