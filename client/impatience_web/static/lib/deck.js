/** Draws the deck as SVG. A face holds both a large pip and its full set of pips, and cards.css shows what fits. */

import { svg } from "./dom.js";

/** Outlines, 20 wide and high. @type {Record<string, string>} */
const PIPS = {
	C: "M7.3 8.2a4.5 4.5 0 1 1 5.4 0 4.5 4.5 0 1 1-1.8 5.6q.2 4 2.7 6.2H6.4q2.5-2.2 2.7-6.2a4.5 4.5 0 1 1-1.8-5.6z",
	D: "M10 0q3.4 5.6 8 10-4.6 4.4-8 10-3.4-5.6-8-10 4.6-4.4 8-10z",
	H: "M10 19.5C7 14.5.5 11.2.5 6 .5.2 8.3-.7 10 5c1.7-5.7 9.5-4.8 9.5 1 0 5.2-6.5 8.5-9.5 13.5z",
	S: "M10 0c3 4.6 8.8 7.4 8.8 11.8 0 4.2-5.6 5.4-8 1.8q.3 4.4 2.6 6.4H6.6q2.3-2 2.6-6.4c-2.4 3.6-8 2.4-8-1.8C1.2 7.4 7 4.6 10 0z",
};

/** Pen strokes, 20 high. No font is asked, so a rank fills its strip alike on every device. @type {Record<string, string>} */
const RANKS = {
	A: "M2 18.3 8 1.8l6 16.5M4.2 13.4h7.6",
	2: "M2.6 6C3 .4 12.6.2 12.6 6.3c0 4.5-7 7-10 11.9H13",
	3: "M2.8 4.4C5 .4 12.2 1 12.2 5.6c0 2.6-2.4 4-5.2 4 3.4 0 5.8 1.5 5.8 4.3 0 5-8.2 5.8-10.4 1.5",
	4: "M10.8 18.3V1.8l-9 12H14",
	5: "M12 1.8H4l-.8 7.8C7 6.4 12.8 8 12.8 13c0 5.6-8 6.8-10.4 2.8",
	6: "M11.8 3C7-.2 2.2 3 2.2 11v2a5.3 5.2 0 1 0 10.6 0 5.3 5.2 0 1 0-10.6 0",
	7: "M2 1.8h11C9 7 6.8 12 6.2 18.3",
	8: "M7.5 9.3a4.5 3.8 0 0 1 0-7.6 4.5 3.8 0 0 1 0 7.6 5.3 4.5 0 0 0 0 9 5.3 4.5 0 0 0 0-9",
	9: "M3.2 17C8 20.2 12.8 17 12.8 9V7A5.3 5.2 0 1 0 2.2 7a5.3 5.2 0 1 0 10.6 0",
	T: "M1.6 4.4 5 1.8v16.5M15.5 1.7c-6.6 0-6.6 16.6 0 16.6s6.6-16.6 0-16.6",
	J: "M6.5 1.8H11V13c0 6.8-8.2 6.8-9 1.6",
	Q: "M9 1.7c-9.4 0-9.4 16.2 0 16.2S18.4 1.7 9 1.7m1 10.8 6 5.8",
	K: "M2.8 1.8v16.5M13.4 1.8 3 12m4-3.6 7 9.9",
};

/** On a card of 100 by 140: the heights of the pips in each side column, and in the middle one.
 * @type {Record<string, number[][]>} */
const LAYOUTS = {
	2: [[], [42, 98]],
	3: [[], [40, 70, 100]],
	4: [[42, 98], []],
	5: [[42, 98], [70]],
	6: [[40, 70, 100], []],
	7: [[40, 70, 100], [55]],
	8: [
		[40, 70, 100],
		[55, 85],
	],
	9: [[37, 59, 81, 103], [70]],
	T: [
		[37, 59, 81, 103],
		[48, 92],
	],
};

const FACE = "skin M29 24h22v14c0 8-5 13-11 13s-11-5-11-13z";
const EYES = "line M32 31q3-2 5.5 0m5 0q2.5-2 5.5 0M40 34l-1.5 5.5h2.5";
const PUPILS = "dots M35 34h0m10 0h0";

/** Portraits of 80 by 84, from the back to the front. Each shape is its paint and then its path.
 * @type {Record<string, string[]>} */
const COURTS = {
	K: [
		"white M67 60V15l3-7 3 7v45z",
		"line M70 16v42",
		"robe M3 84c0-20 12-29 27-32h20c15 3 27 12 27 32z",
		"white M29 51 14 58c3 11 10 18 14 26h24c4-8 11-15 14-26l-15-7z",
		"gold M31 55h18l-2 29H33z",
		"dots M21 61h0m5 7h0m2 8h0m31-15h0m-5 7h0m-2 8h0",
		"gold M62 57h16v4h-6v11h-4V61h-6z",
		"hair M27 24h26c1 9 7 16 3 23-2 3-6 3-8 1H32c-2 2-6 2-8-1-4-7 2-14 3-23z",
		FACE,
		"hair M29 38c2 6 7 3 11 3s9 3 11-3c3 12-3 22-11 27-8-5-14-15-11-27z",
		"line M32 46q5 1 8-3 3 4 8 3m-10 2.5h4M36 53l1 4m7-4-1 4",
		"gold M27 25 23 9l9 7 8-12 8 12 9-7-4 16z",
		"robe M26.5 21h27l-.5 5H27zM40 11l2.5 4-2.5 4-2.5-4z",
	],
	Q: [
		"hair M40 17c-14 0-16 12-16 22 0 8-7 13-5 22h42c2-9-5-14-5-22 0-10-2-22-16-22z",
		"robe M6 84c0-17 10-25 26-28h16c16 3 26 11 26 28z",
		"gold M27 57l-7 3c3 8 9 12 13 14l-1 10h16l-1-10c4-2 10-6 13-14l-7-3z",
		"skin M35.5 47h9v7l8.5 3c-2 7-7 11-13 11s-11-4-13-11l8.5-3z",
		"dots M33.5 58h0m3 2.5h0m3.5 1h0m3.5-1h0m3-2.5h0",
		"skin M40 23c2 4 6 6 11 7v7c0 8-6 14-11 14s-11-6-11-14v-7c5-1 9-3 11-7z",
		"lips M36.5 44q2-2 3.5-.8 1.5-1.2 3.5.8-3.5 3.5-7 0z",
		"gold M29 23 25 11q6 5 9-1 3 3 6-6 3 9 6 6 3 6 9 1l-4 12q-11-4-22 0z",
		"robe M40 11.5l2.5 3.5-2.5 3.5-2.5-3.5z",
		"line M69 42q1 14-3 24",
		"gold M69 56q1-7 8-7-1 7-8 7z",
		"robe M69 44c-7-1-8-8-7-14l4 3 3-6 3 6 4-3c1 6 0 13-7 14z",
	],
	J: [
		"gold M68 20h3v60h-3z",
		"white M69.5 4l4 11-2 4q4 1 6-2v14q-2-4-6-3H68l-6-4 6-4-2.5-5z",
		"robe M5 84c0-18 11-27 27-30h16c16 3 27 12 27 30z",
		"gold M31 58h18l-2 26H33zM14 65l5-4 5 23h-6zm52 0-5-4-5 23h6z",
		"hair M27 23h26c0 8 6 15 3 21-2 4-7 3-8 1H32c-1 2-6 3-8-1-3-6 3-13 3-21z",
		"white M33 49h14l8 8-8 7-7-7-7 7-8-7z",
		FACE,
		"line M36.5 44q3.5 2.2 7 0",
		"white M43 16C44 6 54 2 63 4c-2 8-8 13-17 15z",
		"robe M27 25c-8-3-6-11 3-13 10-3 23-1 26 5 1 3-1 6-3 8z",
		"gold M27 22q13-3 26 0v5q-13-3-26 0z",
	],
};

/** @param {string} suit @param {number} x @param {number} y of its middle @param {number} size */
function pip(suit, x, y, size, isUpsideDown = false) {
	const scale = (isUpsideDown ? -size : size) / 20;
	return svg("path", { d: PIPS[suit], transform: `translate(${x} ${y})scale(${scale})translate(-10 -10)` });
}

/** @param {string} rank @param {string} suit */
function court(rank, suit) {
	const shapes = [...COURTS[rank], EYES, PUPILS].map((shape) => {
		const [paint, ...path] = shape.split(" ");
		return svg("path", { class: paint, d: path.join(" ") });
	});
	const ground = svg("path", { class: "ground", d: "M0 84V4q0-4 4-4h72q4 0 4 4v80z" });
	const figure = svg("g", { class: "figure" }, ...shapes);
	return svg("g", { class: "court" }, ground, figure, pip(suit, 11.5, 32, 15), pip(suit, 40, 76.5, 10));
}

/** @param {string} rank @param {string} suit */
function pips(rank, suit) {
	if (rank === "A") return [svg("circle", { class: "halo", cx: 50, cy: 70, r: 35 }), pip(suit, 50, 70, 46)];
	const [sides, middle] = LAYOUTS[rank];
	const size = sides.length > 3 ? 19.5 : 23;
	/** @param {number} x @param {number[]} heights */
	const column = (x, heights) => heights.map((y) => pip(suit, x, y, size, y > 70));
	return [...column(27, sides), ...column(50, middle), ...column(73, sides)];
}

/** @param {string} suit */
export const suitMark = (suit) =>
	svg("svg", { class: "suit", viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: PIPS[suit] }));

/** The parts of a card's face. Its rank and suit stand alone, as they shrink with the strip that shows.
 * @param {string} card */
export function artwork(card) {
	const [rank, suit] = card;
	const isCourt = rank in COURTS;
	const foot = svg("path", { class: "pen", d: RANKS[rank], transform: "translate(94 135)scale(-.9)" });
	const full = svg("g", { class: "roomy" }, ...(isCourt ? [] : pips(rank, suit)), foot, pip(suit, 15, 126, 17, true));
	const middle = isCourt ? court(rank, suit) : svg("g", { class: "cramped" }, pip(suit, 50, 90, 68));
	return [
		svg("svg", { class: "art", viewBox: "0 0 100 140", "aria-hidden": "true" }, middle, full),
		svg("svg", { class: "rank pen", viewBox: "0 0 24 20", "aria-hidden": "true" }, svg("path", { d: RANKS[rank] })),
		suitMark(suit),
	];
}
