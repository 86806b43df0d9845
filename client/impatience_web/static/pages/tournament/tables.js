/** A tournament's table, and its bracket. */

/** @import { Placed, Side, Stage, TournamentView } from "wire" */
/** @import { Child } from "../../lib/dom.js" */

import { el, table } from "../../lib/dom.js";
import { clock, nameplate } from "../../lib/words.js";

const SCORES = 20;

/** The viewer's own line follows if it is further down.
 * @param {TournamentView} view @param {(line: Placed) => Child} [control] for each line */
export function pointsTable({ standings, you, status, scores_label }, control) {
	const own = you?.standing;
	const lines = own && !standings.some(({ player }) => player === own.player) ? [...standings, own] : standings;
	if (!lines.length) return el("p", "nothing", "Nobody has entered yet.");
	const hasBegun = status !== "open";
	const rows = lines.map((line) => {
		const { place, player, points, home, time_ms, scores, note } = line;
		const name = nameplate(line, player === own?.player && "you", note);
		const latest = scores.slice(-SCORES);
		const label = latest.length < scores.length ? `Last ${SCORES} rounds` : scores_label;
		const rounds = scores_label && scores.length > 1 && `${label}: ${latest.map((score) => score ?? "–").join(" · ")}`;
		const figures = hasBegun ? [el("b", "", String(points)), String(home), clock(time_ms)] : [];
		const who = el("div", "entrant", el("div", "about", name, rounds && el("small", "quiet", rounds)), control?.(line));
		return [hasBegun ? String(place || "–") : "", who, ...figures];
	});
	const element = table(["#", "Player", ...(hasBegun ? ["Points", "Home", "Time"] : [])], rows);
	element.className = "points";
	return element;
}

/** @param {Stage[]} stages @param {string | null | undefined} own the viewer's id */
export function bracket(stages, own) {
	const columns = stages.map(({ name, ties }) => {
		const boxes = ties.map(({ sides, winner, bye }) => {
			/** @param {Side | null} side @param {number} index */
			const line = (side, index) => {
				if (!side) return el("div", "quiet", bye ? "Bye" : "–");
				const hasWon = index === winner;
				return el(
					"div",
					hasWon ? "through" : winner === null ? "" : "beaten",
					el("small", { class: "quiet", title: "Seed" }, String(side.seed)),
					nameplate({ ...side, kind: "person" }, side.player === own && "you"),
					!bye && el("span", "count", String(side.wins)),
					hasWon && el("span", "spoken", "goes through"),
				);
			};
			return el("li", "", el("div", "tie", ...sides.map(line)));
		});
		return el("div", "", el("h3", "", name), el("ol", "", ...boxes));
	});
	return el("div", { class: "bracket", tabindex: 0, role: "group", "aria-label": "Bracket" }, ...columns);
}
