/** The first three of a finished tournament. */

/** @import { TournamentView } from "wire" */

import { el } from "../../lib/dom.js";
import { counted, nameplate, ordinal } from "../../lib/words.js";

const PLACES = 3;

/** @param {TournamentView} view */
export function podium({ standings, settings }) {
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
	return el("ol", "", ...steps);
}
