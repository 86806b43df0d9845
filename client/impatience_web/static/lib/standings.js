/** Who is ahead: as bars, as a chart of cards home over time, and as the table of a finished race. */

/** @import { Placing, RacerView, Standing } from "wire" */
/** @typedef {Omit<RacerView, "player" | "recorded"> & {player?: string | null, tags?: (string | false)[], detail?: string, ending?: string}} Runner */

import { el, fill, redraw, svg, table, write } from "./dom.js";
import { clock, endingOf, fineClock, nameplate, PROVISIONAL, ratingChange, seconds } from "./words.js";

const DECK = 52;
const COLOURS = 8;

/** The class that gives a seat its colour everywhere. @param {number} seat */
export const seatColour = (seat) => `seat-${seat % COLOURS}`;

export class Bars {
	element = el("ol", { class: "bars", tabindex: 0, "aria-label": "Standings" });
	/** By seat. They are kept so that a bar can grow. @type {HTMLElement[]} */
	#rows = [];

	/** @param {Runner[]} racers by seat @param {number | null} own */
	show(racers, own = null) {
		this.#rows = racers.map((racer, seat) => {
			const row = this.#rows[seat] ?? el("li", seatColour(seat));
			const { player, name, kind, place, home, tags = [], detail = "" } = racer;
			redraw(row, [player, name, kind, place, home, endingOf(racer), tags, own], () => [
				el("span", "place", String(place)),
				nameplate(racer, seat === own && "you", endingOf(racer), ...tags),
				el("span", "count", String(home), el("span", "spoken", " home")),
				el("small", "detail"),
			]);
			write(/** @type {Element} */ (row.lastElementChild), detail);
			row.style.setProperty("--home", String(home / DECK));
			row.classList.toggle("own", seat === own);
			return row;
		});
		const order = [...racers.keys()].sort((a, b) => racers[a].place - racers[b].place);
		const rows = order.map((seat) => this.#rows[seat]);
		const { children } = this.element;
		if (children.length !== rows.length || rows.some((row, i) => row !== children[i])) fill(this.element, ...rows);
	}
}

/** @param {Pick<Runner, "name" | "status" | "timeline">[]} racers by seat
 * @param {number} nowMs @param {number} spanMs the time that the chart's width stands for */
export function chart(racers, nowMs, spanMs) {
	const [left, right, top, bottom] = [22, 294, 8, 122];
	/** @param {number} ms */
	const x = (ms) => (left + (right - left) * Math.min(1, ms / spanMs)).toFixed(1);
	/** @param {number} home */
	const y = (home) => (bottom - ((bottom - top) * home) / DECK).toFixed(1);
	const grid = [0, 13, 26, 39, 52].flatMap((home) => [
		svg("path", { class: "rule", d: `M${left} ${y(home)}H${right}` }),
		svg("text", { x: left - 6, y: y(home), dy: 3, "text-anchor": "end" }, String(home)),
	]);
	const times = ["start", "middle", "end"].map((anchor, half) =>
		svg("text", { x: x((half * spanMs) / 2), y: bottom + 15, "text-anchor": anchor }, clock((half * spanMs) / 2)),
	);
	const lines = racers.map(({ status, timeline }, seat) => {
		const steps = timeline.map((ms, index) => `H${x(ms)}V${y(index + 1)}`).join("");
		const end = x(Math.max(status === "playing" ? nowMs : 0, timeline.at(-1) ?? 0));
		const tip = svg("circle", { cx: end, cy: y(timeline.length), r: 3 });
		return svg("g", { class: seatColour(seat) }, svg("path", { d: `M${left} ${bottom}${steps}H${end}` }), tip);
	});
	const summary = racers.map(({ name, timeline }) => `${name} ${timeline.length}`).join(", ");
	const attributes = { class: "chart", viewBox: "0 0 300 142", role: "img" };
	return svg("svg", { ...attributes, "aria-label": `Cards home over time: ${summary}` }, ...grid, ...times, ...lines);
}

/** The table, and a word on any time that was taken off.
 * @param {(Placing & {kind: Runner["kind"], moves: number, ending?: string} & Partial<Pick<Standing, "rating" | "held">>)[]} standings
 * @param {number | null} own @param {number} outageMs
 * @param {number} leadIn how many moves were given, which makes the times mean nothing */
export function finalTable(standings, own, outageMs = 0, leadIn = 0) {
	const rated = standings.some((standing) => standing.rating);
	/** @param {Placing} placing */
	const time = ({ home_ms, credit_ms }) =>
		el(
			"span",
			"about",
			fineClock(home_ms),
			credit_ms > 0 && el("small", "quiet credit", `${seconds(credit_ms)} credit`),
		);
	const rows = standings.map((standing) => [
		el("span", `place ${seatColour(standing.seat)}`, String(standing.place)),
		nameplate(standing, standing.seat === own && "you", endingOf(standing), standing.held === true && "held"),
		String(standing.home),
		standing.home && !leadIn ? time(standing) : "–",
		rated ? ratingChange(standing.rating) : String(standing.moves),
	]);
	const notes = [
		standings.some(({ rating }) => rating?.provisional) && PROVISIONAL,
		standings.some(({ credit_ms }) => credit_ms > 0) &&
			"Times are less the credit: a slow link's wait for each card turned.",
		outageMs > 0 && `The server was out for ${seconds(outageMs)}, which no time here counts.`,
	];
	return [
		table(["#", "Racer", "Home", "Time", rated ? "Rating" : "Moves"], rows),
		...notes.map((note) => note && el("small", "quiet", note)),
	];
}
