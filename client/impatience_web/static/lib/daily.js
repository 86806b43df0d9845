/** How a player stands in a day's deal. */

/** @import { DailyTable } from "wire" */

import { el } from "./dom.js";
import { shareBox } from "./share.js";
import { counted, ordinal } from "./words.js";

/** Their place, their streak and the time of the next deal. @param {DailyTable} table @param {string} site */
export function dailyStanding({ standing, share, own, entrants, streak, next_at_ms }, site) {
	/** @param {string} label @param {string} value */
	const figure = (label, value) => el("div", "", el("dt", "", label), el("dd", "", value));
	const next = new Date(next_at_ms).toLocaleTimeString(undefined, { timeStyle: "short" });
	return [
		el(
			"dl",
			"figures",
			own && figure("Place", `${ordinal(own.rank)} of ${entrants}`),
			figure("Streak", counted(streak, "day")),
			figure("Next deal", next),
		),
		standing && el("p", "note", standing),
		share && shareBox("Share your result", `${share} ${site}`),
	];
}
