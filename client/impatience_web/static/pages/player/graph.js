/** A rating, race by race. */

/** @import { VariantRecord } from "wire" */

import { el, svg } from "../../lib/dom.js";
import { counted, gameName } from "../../lib/words.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [32, 294, 8, 82];

/** @param {VariantRecord} record */
export function ratingGraph({ variant, graph: history }) {
	const points = history.map(({ rating }) => rating);
	const races = points.length - 1;
	const [low, high] = [Math.min(...points), Math.max(...points)];
	if (low >= high) return null;
	/** @param {number} rating */
	const y = (rating) => BOTTOM - ((BOTTOM - TOP) * (rating - low)) / (high - low);
	const line = points.map((rating, index) => `${LEFT + ((RIGHT - LEFT) * index) / races} ${y(rating)}`);
	const grid = [low, high].flatMap((rating) => [
		svg("path", { class: "rule", d: `M${LEFT} ${y(rating)}H${RIGHT}` }),
		svg("text", { x: LEFT - 5, y: y(rating), dy: 3, "text-anchor": "end" }, String(rating)),
	]);
	const caption = `${gameName(variant)} rating over the last ${counted(races, "rated race")}`;
	const label = `From ${points[0]} to ${points.at(-1)}`;
	const path = svg("g", { class: "seat-3" }, svg("path", { d: `M${line.join("L")}` }));
	const graph = svg("svg", { class: "chart", viewBox: "0 0 300 90", role: "img", "aria-label": label }, ...grid, path);
	return el("figure", "", el("figcaption", "quiet", caption), graph);
}
