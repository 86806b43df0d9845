/** A player's time trials in one game: the solve rate, the averages, and graphs of times and mistakes. */

/** @import { TrialRecord } from "wire" */

import { el, panel, svg, table } from "../../lib/dom.js";
import { clock, counted, fineClock, gameName } from "../../lib/words.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [36, 290, 8, 62];

/** @param {TrialRecord} record */
export function trialsPanel({ variant, tried, solved, average_5_ms, average_12_ms, trend }) {
	const averages = [average_5_ms, average_12_ms].map((ms) => (ms === null ? "–" : fineClock(ms)));
	const rate = `${solved} of ${tried} (${Math.round((100 * solved) / tried)}%)`;
	const last = counted(trend.length, "trial");
	return panel(
		`Time trials at ${gameName(variant)}`,
		table(["Solved", "Last 5", "Last 12"], [[rate, ...averages]]),
		el("small", "quiet", "An average leaves out the best and the worst. Two failures leave no average."),
		graph(
			`Times in the last ${last}. A gap is a failure.`,
			trend.map(({ ms }) => ms),
			clock,
		),
		graph(
			`Mistakes in the last ${last}`,
			trend.map(({ mistakes }) => mistakes),
			String,
		),
	);
}

/** @param {string} caption @param {(number | null)[]} values @param {(value: number) => string} label */
function graph(caption, values, label) {
	const known = values.filter((value) => value !== null);
	if (!known.length) return null;
	const [low, high] = [Math.min(...known), Math.max(...known)];
	/** @param {number} value */
	const y = (value) => BOTTOM - ((BOTTOM - TOP) * (value - low)) / (high - low || 1);
	const pitch = (RIGHT - LEFT) / values.length;
	const points = values.flatMap((value, index) => (value === null ? [] : [[LEFT + pitch * (index + 0.5), y(value)]]));
	const grid = [...new Set([low, high])].flatMap((value) => [
		svg("path", { class: "rule", d: `M${LEFT} ${y(value)}H${RIGHT}` }),
		svg("text", { x: LEFT - 5, y: y(value), dy: 3, "text-anchor": "end" }, label(value)),
	]);
	const dots = points.map(([cx, cy]) => svg("circle", { cx, cy, r: 2.5 }));
	const line = svg("g", { class: "seat-3" }, svg("path", { d: `M${points.join("L")}` }), ...dots);
	const attributes = { class: "chart", viewBox: "0 0 300 70", role: "img", "aria-label": known.map(label).join(", ") };
	return el("figure", "", el("figcaption", "quiet", caption), svg("svg", attributes, ...grid, line));
}
