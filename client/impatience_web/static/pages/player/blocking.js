/** Reporting or blocking the player whose page this is, and on one's own page those who are blocked. */

/** @import { Named } from "wire" */
/** @import { Player } from "../../lib/player.js" */

import { action, toast } from "../../lib/banner.js";
import { button, el, fill, panel } from "../../lib/dom.js";
import { challenge } from "../../lib/events.js";
import { chosenGame } from "../../lib/games.js";
import { askReport, setBlocked } from "../../lib/protection.js";
import { nameplate } from "../../lib/words.js";

/** @param {Player} viewer @param {(blocked: Named[]) => void} show */
const withBlocked = (viewer, show) =>
	viewer.insist({ type: "get_blocked" }, "blocked").then(({ players }) => show(players), toast);

/** @param {Player} viewer @param {Named} who */
export function guards(viewer, who) {
	const row = el("div", "row");
	/** @param {Named[]} blocked */
	const show = (blocked) => {
		const isBlocked = blocked.some((one) => one.player === who.player);
		fill(
			row,
			!isBlocked && action("Challenge", () => challenge(viewer, chosenGame(), who.player), { class: "primary" }),
			button("Report", () => askReport(viewer, [who], "name")),
			action(isBlocked ? "Unblock" : "Block", () => setBlocked(viewer, who, !isBlocked).then(show)),
			viewer.moderator && el("a", { class: "button", href: `/moderate#${who.player}` }, "Moderate"),
		);
	};
	withBlocked(viewer, show);
	return row;
}

/** @param {Player} viewer */
export function blockedPanel(viewer) {
	const list = el("ul", "seats");
	const element = panel("Blocked players", list);
	/** @param {Named} who */
	const row = (who) => {
		const unblock = () => setBlocked(viewer, who, false).then(show);
		const control = action("Unblock", unblock, { "aria-label": `Unblock ${who.name}` });
		return el("li", "", nameplate({ ...who, kind: "person" }), control);
	};
	/** @param {Named[]} blocked */
	const show = (blocked) => {
		element.hidden = blocked.length === 0;
		fill(list, ...blocked.map(row));
	};
	show([]);
	withBlocked(viewer, show);
	return element;
}
