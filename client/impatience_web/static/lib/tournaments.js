/** How a tournament is put into words. */

/** @import { TournamentSettings } from "wire" */
/** @import { Followed } from "./player.js" */

import { clock, counted, gameName } from "./words.js";

const COUNTED_DOWN_MS = 3_600_000;

/** @param {TournamentSettings} settings */
export const titleOf = ({ title, variant, format }) =>
	title || `${gameName(variant)} ${format === "rounds" ? "tournament" : format}`;

/** @param {TournamentSettings} settings */
export function formatOf({ format, rounds, best_of, minutes }) {
	if (format === "rounds") return counted(rounds, "round");
	if (format === "league") return rounds === 1 ? "Challenge" : `League of ${rounds} rounds`;
	if (format === "arena") return `Arena of ${counted(minutes, "minute")}`;
	return best_of > 1 ? `Knockout, best of ${best_of}` : "Knockout";
}

/** In the viewer's own time zone, which it names. @param {number} atMs */
export function localTime(atMs) {
	const day = /** @type {const} */ ({ weekday: "short", day: "numeric", month: "short" });
	return new Date(atMs).toLocaleString(undefined, {
		...day,
		hour: "numeric",
		minute: "2-digit",
		timeZoneName: "short",
	});
}

/** What is going on, and until when. @param {Followed} followed */
export function progress({ view: { status, text, until_at_ms }, clockOffsetMs }) {
	if (until_at_ms === null) return text;
	const leftMs = until_at_ms - performance.now() - clockOffsetMs;
	const [isSoon, left] = [leftMs < COUNTED_DOWN_MS, clock(leftMs + 999)];
	if (status === "open") return isSoon ? `Starts in ${left}.` : `Starts on ${localTime(until_at_ms)}.`;
	return `${text} ${isSoon ? `${left} left.` : `Until ${localTime(until_at_ms)}.`}`;
}
