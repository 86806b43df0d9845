/** One of a player's past races, as a line of a list. */

/** @import { RaceSummary } from "wire" */

import { el } from "./dom.js";
import { counted, dateTime, fineClock, gameName, nameplate, ordinal, ratingChange, STATUSES } from "./words.js";

const RIVALS_NAMED = 3;

/** @param {RaceSummary} summary */
export function raceRow(summary) {
	const { race, seat, variant, ended_at_ms, racers, place, home, home_ms, status, rivals, rating } = summary;
	const unsolved = `${counted(home, "card")} home, ${summary.part_played ? "from part-way" : (STATUSES[status] ?? status)}`;
	const feat = status === "won" && !summary.part_played ? `solved in ${fineClock(home_ms)}` : unsolved;
	const named = rivals.slice(0, RIVALS_NAMED).map((rival) => nameplate(rival));
	const more = rivals.length > RIVALS_NAMED && `and ${rivals.length - RIVALS_NAMED} more`;
	const alone = { "time trial": "Time trial", tournament: "In an event" }[summary.mode] ?? "Alone";
	const placing = racers > 1 ? `${ordinal(place)} of ${racers}` : summary.daily ? "Daily deal" : alone;
	const lead = el("b", "", summary.note?.replace(/^./, (first) => first.toUpperCase()) ?? placing);
	const facts = el("small", "quiet", `${gameName(variant)} · ${feat} · ${dateTime(ended_at_ms)}`);
	return el(
		"li",
		"",
		el("div", "about", el("div", "row", lead, racers > 1 && "against", ...named, more), facts),
		ratingChange(rating),
		summary.replay && el("a", { href: `/replay/${race}#${seat}` }, "Replay"),
		summary.ghost && el("a", { href: `/ghost/${race}/${seat}` }, "Ghost"),
	);
}
