/** The first three of a finished tournament, and links to its replays. */

/** @import { TournamentView } from "wire" */

import { el, fill } from "../../lib/dom.js";
import { counted, nameplate, ordinal } from "../../lib/words.js";

const PLACES = 3;
const NAMES = 3;

/** It is filled when the list comes. The podium stands without it. @param {string} code */
function replays(code) {
	const box = el("details", { hidden: true });
	/** @param {{race: string, round_name: string, names: string[]}} past */
	const row = ({ race, round_name, names }) => {
		const more = names.length > NAMES ? ` and ${names.length - NAMES} more` : "";
		const who = el("bdi", "", names.slice(0, NAMES).join(", ") + more);
		return el("p", "", el("a", { href: `/replay/${race}` }, round_name || "Replay"), " ", who);
	};
	fetch(`/api/tournament/${code}/races`)
		.then((reply) => reply.json())
		.then((races) => {
			fill(box, el("summary", "", "Replays"), ...races.map(row));
			Object.assign(box, { hidden: races.length === 0, open: races.length <= PLACES });
		})
		.catch(() => {});
	return box;
}

/** @param {TournamentView} view */
export function podium({ standings, settings, watch_code }) {
	const placed = standings.filter(({ place }) => place > 0).slice(0, PLACES);
	const steps = placed.map((line) =>
		el(
			"li",
			"",
			nameplate(line),
			settings.format !== "knockout" && el("small", "", counted(line.points, "point")),
			el("b", "step", ordinal(line.place)),
		),
	);
	return el("div", "", el("ol", "", ...steps), replays(watch_code));
}
