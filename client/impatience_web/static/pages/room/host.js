/** The host's tools, in one menu. It offers just what the server says would work now. */

/** @import { Unsent } from "wire" */
/** @import { Player } from "../../lib/player.js" */
/** @import { Room } from "../../lib/room.js" */

import { toast } from "../../lib/banner.js";
import { button, confirmFirst, menu } from "../../lib/dom.js";
import { askOptions } from "../../lib/options.js";
import { isSolo } from "../../lib/words.js";

const TOOLS = ["configure", "sit", "lock", "mute", "end_race"];

/** The button that opens the menu, if there is anything in it. Solo play has only its options.
 * @param {Player} player @param {Room} room */
export function hostButton(player, room) {
	if (isSolo(room.view)) return room.can.includes("configure") && button("Options", () => configure(player, room));
	return TOOLS.some((tool) => room.can.includes(tool)) && button("Host tools", () => showMenu(player, room));
}

/** @param {Player} player @param {Room} room */
function configure(player, { code: room, view }) {
	const hasScore = view.members.some((member) => member.wins > 0);
	askOptions(
		"Room options",
		"Save",
		view.settings,
		(options) => player.ask({ type: "configure", room, options }, "done"),
		hasScore,
	);
}

/** @param {Player} player @param {Room} here */
function showMenu(player, here) {
	const { can, code: room, member, view } = here;
	const { locked, muted } = view.settings;
	const seatless = member?.seatless ?? false;
	/** @param {Unsent} request */
	const sender = (request) => () => player.ask(request, "done").catch(toast);
	const end = sender({ type: "end_race", room, race: view.race?.id ?? "" });
	const askEnd = () =>
		confirmFirst("End this race now?", "Everyone is placed as if time were up.", "Race on", "End it", end);
	menu(
		"Host tools",
		can.includes("configure") && ["Options", () => configure(player, here)],
		can.includes("sit") && [
			seatless ? "Take a seat" : "Host without racing",
			sender({ type: "sit", room, seated: seatless }),
		],
		can.includes("lock") && [
			locked ? "Let people join again" : "Let nobody else join",
			sender({ type: "configure", room, options: { locked: !locked } }),
		],
		can.includes("mute") && [
			muted ? "Unmute chat" : "Mute chat",
			sender({ type: "configure", room, options: { muted: !muted } }),
		],
		can.includes("end_race") && ["End the race now", askEnd],
	);
}
