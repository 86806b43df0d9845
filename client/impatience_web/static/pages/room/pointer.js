/** Plays a board by mouse, pen or finger: tap then tap, or drag. */

/** @import { Board } from "../../lib/board.js" */
/** @import { Hand } from "./hand.js" */
/** @typedef {{key: string, faces: HTMLElement[]}} Touched a pile, and a card of it with all that lie on that card */

const MOUSE_DRAG_PX = 7; // a press that strays less than this is a tap
const FINGER_DRAG_PX = 12;
const NEAR_PX = 12; // a press this far from a pile still means it
const BARE_PX = 5; // and the bare felt below a pile counts as this far from it
const CLICK_FOLLOWS_MS = 700;
const DOUBLE_TAP_MS = 700;
const DOUBLE_TAP_PX = 40;

/** @param {Element} parent @param {string} selector */
const all = (parent, selector) => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);

/** How far `at` is outside a range. @param {number} at @param {number} from @param {number} to */
const outside = (at, from, to) => Math.max(from - at, at - to, 0);

/** @template T @param {T[]} things @param {(thing: T) => number} distance @param {number} within */
const nearest = (things, distance, within) =>
	things.filter((thing) => distance(thing) <= within).sort((a, b) => distance(a) - distance(b))[0];

/**
 * What is under a pointer. It goes by where cards belong, and not by where a glide has got them to, so that a tap
 * never has to wait for one. While "Which group?" is asked, a tap on that pile means the nearest of the answers.
 * @param {Board} board @param {MouseEvent} event @returns {Touched | null}
 */
function touched(board, { clientX: x, clientY: y }) {
	/** @param {HTMLElement} pile */
	const toPile = (pile) => {
		const { left, right, top, bottom } = pile.getBoundingClientRect();
		const fan = pile.matches(".fanned") ? all(pile, ".card").map((card) => card.offsetLeft) : [];
		const across = outside(x, left + Math.min(0, ...fan), right + Math.max(0, ...fan));
		const last = /** @type {HTMLElement} */ (pile.lastElementChild);
		const isBare = pile.matches(".column") && y > top + last.offsetTop + last.offsetHeight;
		return Math.hypot(across, outside(y, top, bottom)) + (isBare ? BARE_PX : 0);
	};
	const pile = nearest(all(board.element, ".pile"), toPile, NEAR_PX);
	if (!pile) return null;
	const cards = all(pile, ".card");
	const down = y - pile.getBoundingClientRect().top;
	/** @param {HTMLElement} face */
	const toStrip = (face) =>
		outside(down, face.offsetTop, cards[cards.indexOf(face) + 1]?.offsetTop ?? face.offsetTop + face.offsetHeight);
	const choices = all(pile, "[data-choice]");
	const face = choices.length ? nearest(choices, toStrip, Infinity) : nearest(cards.toReversed(), toStrip, NEAR_PX);
	// The top card counts even while it shows its back, as it does until the server names it.
	const counts = face && (face.dataset.card || face === cards.at(-1));
	return { key: pile.dataset.key ?? "", faces: counts ? cards.slice(cards.indexOf(face)) : [] };
}

/** The pile that a dragged card overlaps most, and for choice one that takes it.
 * @param {Board} board @param {HTMLElement} face */
function landing(board, face) {
	const card = face.getBoundingClientRect();
	const takesHome = board.element.querySelector(".home.target") !== null;
	const overlaps = all(board.element, ".column, .home, .source").map((pile) => {
		const box = pile.getBoundingClientRect();
		const width = Math.min(card.right, box.right) - Math.max(card.left, box.left);
		const height = Math.min(card.bottom, box.bottom) - Math.max(card.top, box.top);
		const takes = pile.matches(".target") || (takesHome && pile.matches(".home"));
		return { key: pile.dataset.key, merit: Math.max(0, width) * Math.max(0, height) * (takes ? 4 : 1) };
	});
	return overlaps.filter(({ merit }) => merit > 0).sort((a, b) => b.merit - a.merit)[0]?.key;
}

/** The second half of a double tap that ends a race must not press what has taken the table's place.
 * @param {() => boolean} isPlaying */
function guardResults(isPlaying) {
	/** @type {PointerEvent | null} */
	let last = null;
	/** @param {PointerEvent} event */
	const note = (event) => {
		if (isPlaying()) last = event;
	};
	/** @param {MouseEvent} event */
	const swallow = (event) => {
		if (!last || isPlaying() || event.detail === 0 || event.timeStamp - last.timeStamp > DOUBLE_TAP_MS) return;
		if (Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) > DOUBLE_TAP_PX) return;
		event.preventDefault();
		event.stopPropagation();
	};
	addEventListener("pointerup", note, { capture: true });
	addEventListener("click", swallow, { capture: true });
}

/** Taps are read from presses and releases, since Chromium sends no click for a tap that follows a quick drag.
 * @param {Board} board @param {Hand} hand @param {() => boolean} isPlaying */
export function followPointer(board, hand, isPlaying) {
	const surface = board.element;
	/** By pointer, as one thumb may come down before the other has lifted.
	 * @type {Map<number, {at: Touched | null, start: PointerEvent}>} */
	const presses = new Map();
	/** @type {Touched & {start: PointerEvent} | null} */
	let drag = null;
	let releasedAt = Number.NEGATIVE_INFINITY;

	/** @param {Touched | null} at */
	const tap = (at) => (at ? hand.tap(at.key, at.faces.length || null) : hand.drop());

	/** @param {PointerEvent} event */
	function move(event) {
		const press = presses.get(event.pointerId);
		if (!press) return;
		const { at, start } = press;
		const [x, y] = [event.pageX - start.pageX, event.pageY - start.pageY];
		const isFar = Math.hypot(x, y) >= (event.pointerType === "mouse" ? MOUSE_DRAG_PX : FINGER_DRAG_PX);
		if (!drag && isFar && at?.faces[0]?.dataset.card && at.key !== "f") {
			drag = { ...at, start };
			hand.pick(at.key, at.faces.length);
			for (const glide of at.faces.flatMap((face) => face.getAnimations())) glide.finish();
			for (const face of at.faces) face.classList.add("dragged");
		}
		if (drag?.start === start) for (const face of drag.faces) face.style.translate = `${x}px ${y}px`;
	}

	/** @param {PointerEvent} event */
	function release(event) {
		const isMeant = event.type === "pointerup" && isPlaying();
		if (isMeant) move(event); // a flick may end well past its last reported move
		const press = presses.get(event.pointerId);
		if (!press) return;
		presses.delete(event.pointerId);
		releasedAt = event.timeStamp;
		if (!drag) {
			if (isMeant && touched(board, event)?.key === press.at?.key) tap(press.at);
			return;
		}
		if (drag.start !== press.start) return;
		const { key, faces } = drag;
		drag = null;
		const target = isMeant ? landing(board, faces[0]) : undefined;
		if (target && target !== key) hand.place(target);
		else hand.drop();
		for (const face of faces) {
			face.classList.remove("dragged");
			face.style.translate = "";
		}
	}

	surface.addEventListener("pointerdown", (event) => {
		if (event.button === 0 && isPlaying()) presses.set(event.pointerId, { at: touched(board, event), start: event });
	});
	addEventListener("pointermove", move);
	addEventListener("pointerup", release);
	addEventListener("pointercancel", release);
	// Or the browser takes a quick drag for a fling, and the next tap on a button for the end of that.
	surface.addEventListener("touchmove", (event) => drag && event.preventDefault(), { passive: false });
	surface.addEventListener("mousedown", (event) => {
		// Focus goes to the board and not to a pile, which would then wear the keyboard's ring.
		event.preventDefault();
		surface.focus({ preventScroll: true });
	});
	// What is left to clicks is Enter on a pile, and screen readers.
	surface.addEventListener("click", (event) => {
		const byKey = event.detail === 0 && !event.pointerType;
		if (!isPlaying() || (!byKey && event.timeStamp - releasedAt < CLICK_FOLLOWS_MS)) return;
		const pile = /** @type {HTMLElement | null} */ (/** @type {Element} */ (event.target).closest(".pile"));
		tap(byKey ? pile && { key: pile.dataset.key ?? "", faces: [] } : touched(board, event));
	});
	guardResults(isPlaying);
}
