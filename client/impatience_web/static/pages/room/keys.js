/** Plays a board by the keyboard. */

/** @import { Board } from "../../lib/board.js" */
/** @import { Hand } from "./hand.js" */

import { isSpokenFor } from "../../lib/dom.js";
import { CHOICE_KEYS } from "./hand.js";

/** @type {Record<string, string>} */
const ARROWS = { arrowleft: "h", arrowdown: "j", arrowup: "k", arrowright: "l" };
/** @type {Record<string, string>} */
const COMMANDS = { d: "d", " ": "d", s: "sweep", u: "undo" };

/** Where digits need Shift, as on French keyboards, or letters are not Latin, the key's place counts.
 * @param {KeyboardEvent} event */
function keyOf({ key, code }) {
	const byPlace = /^Digit[1-7]$/.test(code) || (code.startsWith("Key") && /^[^ -~]$/.test(key));
	return (byPlace ? code.slice(-1) : key).toLowerCase();
}

/** Moves the focus along a row of piles, or to the nearest pile of the other row, as they lie on the screen.
 * @param {Board} board @param {string} direction */
function step(board, direction) {
	/** @param {Element} slot */
	const box = (slot) => slot.getBoundingClientRect();
	/** @param {Element} a @param {Element} b */
	const readingOrder = (a, b) => box(a).y - box(b).y || box(a).x - box(b).x;
	/** @param {string} row */
	const slots = (row) =>
		/** @type {HTMLElement[]} */ ([...board.element.querySelectorAll(`${row} .slot`)]).sort(readingOrder);
	const rows = [slots(".top"), slots(".tableau")].sort(([a], [b]) => readingOrder(a, b));
	const all = rows.flat();
	const from = all.find((slot) => slot === document.activeElement);
	if (!from) return slots(".tableau")[0]?.focus();
	if (direction === "h" || direction === "l") {
		return all.at((all.indexOf(from) + (direction === "l" ? 1 : -1)) % all.length)?.focus();
	}
	const x = box(from).x - 1; // so that between two piles it is the left one, at any size
	/** @param {HTMLElement} slot */
	const distance = (slot) => Math.abs(box(slot).x - x);
	const [nearest] = rows[direction === "k" ? 0 : 1].sort((a, b) => distance(a) - distance(b));
	nearest?.focus();
}

/** @param {Board} board @param {Hand} hand @param {() => boolean} isPlaying @param {() => void} showRules */
export function followKeys(board, hand, isPlaying, showRules) {
	/** @param {string} key */
	function play(key) {
		const isChoice = CHOICE_KEYS.includes(key);
		if (isChoice && hand.choices.length) hand.choose(CHOICE_KEYS.indexOf(key));
		else if (hand.burst.swallows() || hand.choices.length) return;
		else if (isChoice) hand.choose(CHOICE_KEYS.indexOf(key));
		else if (key in COMMANDS) hand.send(COMMANDS[key]);
		else if (/[1-7wrf]/.test(key)) hand.press(key);
		else if (key === "?") showRules();
		else if (/[hjkl]/.test(key)) step(board, key);
		else hand.refuse(`“${key}” is not one of the game's keys. Press ? to see them.`);
	}

	addEventListener("keydown", (event) => {
		if (!isPlaying() || isSpokenFor(event)) return;
		const key = keyOf(event);
		const onControl = event.target instanceof Element && event.target.closest("button:not(.slot), a, summary, input");
		if (key === "escape") {
			hand.burst.end();
			hand.drop();
		} else if (ARROWS[key]) step(board, ARROWS[key]);
		// A key held a moment too long must not turn a stock that turns only once.
		else if (key === "enter" && event.repeat) event.preventDefault();
		else if (key.length > 1 || (key === " " && onControl)) return;
		else if (!event.repeat) play(key);
		event.preventDefault();
	});
	// Firefox presses a focused pile when the space bar comes up, whatever became of its going down.
	board.element.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
}
