/** Draws a board, and glides and turns the cards that have changed since it was last drawn. It knows no rules. */

/** @import { BoardView } from "wire" */
/** @typedef {{face: HTMLElement, pile: string}} Shown */

import { artwork, suitMark } from "./deck.js";
import { el, fill } from "./dom.js";
import { cardName, counted, gameOf, pileName, RANKS, SUITS } from "./words.js";

export const FACE_DOWN = "??";
export const stillness = matchMedia("(prefers-reduced-motion: reduce)");

const FACE_DOWN_STEP = 0.4; // of the strip that a face-up card shows
const TOPS_SHOWN = /** @type {Record<string, number>} */ ({ w: 3, r: 1 });
const GLIDE = /** @type {const} */ ({ duration: 190, easing: "cubic-bezier(.2,.7,.3,1)", fill: "backwards" });
const TURN = { duration: 150, easing: "ease-out" };
const SWEEP_STEP_MS = 35; // for each rank, so that a sweep's cards leave in their order

/** @param {string} card @param {HTMLElement} face a new one, or the back that the card has shown so far */
export function cardFace(card, face = el("div", { role: "img" })) {
	const isDown = card === FACE_DOWN;
	face.className = isDown ? "card down" : `card suit-${card.charAt(1)}`;
	face.ariaLabel = isDown ? "face-down card" : cardName(card);
	if (isDown) return face;
	face.dataset.card = card;
	fill(face, ...artwork(card));
	return face;
}

/** The cards of the pile that a move names as `key`. @param {BoardView} view @param {string} key */
export function cardsOf(view, key) {
	return { w: view.waste, r: view.reserve }[key] ?? view.piles[Number(key) - 1] ?? [];
}

/** @param {BoardView} view */
export const cardsHome = (view) => Object.values(view.home).reduce((sum, count) => sum + count, 0);

export class Board {
	element = el("div", { class: "board", role: "group" });
	/** @type {BoardView | null} */
	view = null;
	#playable;
	/** By `d`, `w`, `r`, a suit or a number. @type {Map<string, {pile: HTMLElement, slot: HTMLElement}>} */
	#piles = new Map();
	/** A face-up card by its name, and a back by its pile and place in it. @type {Map<string, Shown>} */
	#cards = new Map();
	#shape = "";

	/** @param {string} label @param {boolean} playable */
	constructor(label, playable = false) {
		this.element.ariaLabel = label;
		this.#playable = playable;
	}

	/** @param {string} card */
	face(card) {
		return this.#cards.get(card)?.face;
	}

	/** @param {string} key */
	pile(key) {
		return this.#piles.get(key)?.pile;
	}

	/** Returns whether any card has changed piles. @param {BoardView} view @param {string} variant */
	show(view, variant) {
		if (view === this.view) return false;
		if (variant !== this.#shape) this.#lay(view, variant);
		const before = this.view;
		this.view = view;
		const earlier = before ? this.#cards : new Map();
		this.#cards = new Map();
		/** Where each card that moves comes from. @type {Map<HTMLElement, HTMLElement | undefined>} */
		const moved = new Map();
		/** @type {HTMLElement[]} */
		const turned = [];
		const stacks = this.#contents(view).map(([key, cards]) => {
			const first = Math.max(0, cards.length - (TOPS_SHOWN[key] ?? cards.length));
			const faces = cards.slice(first).map((card, index) => {
				const place = `${key}@${first + index}`;
				const id = card === FACE_DOWN ? place : card;
				const known = earlier.get(id);
				const back = known ? undefined : earlier.get(place);
				const face = known?.face ?? cardFace(card, back?.face);
				const isDrawn = key === "w" && before && view.stock < before.stock && first + index >= before.waste.length;
				if (known && known.pile !== key) moved.set(face, face);
				else if (back) turned.push(face);
				else if (!known && isDrawn) moved.set(face, this.pile("d"));
				this.#cards.set(id, { face, pile: key });
				return face;
			});
			return { key, faces };
		});
		const inSight = this.element.checkVisibility?.({ contentVisibilityAuto: true }) ?? true;
		const animate = inSight && !stillness.matches;
		const starts = animate ? [...moved].map(([face, from]) => ({ face, from: from?.getBoundingClientRect() })) : [];
		for (const { key, faces } of stacks) this.#stack(key, faces, view);
		if (animate) this.#animate(starts, turned);
		return moved.size > 0;
	}

	/** Cards are in their new places at once, and only look as if they were on their way.
	 * @param {{face: HTMLElement, from?: DOMRect}[]} starts @param {HTMLElement[]} turned */
	#animate(starts, turned) {
		for (const { face } of starts) {
			face.style.translate = "";
			for (const animation of face.getAnimations()) animation.cancel();
		}
		const glides = starts.map((start) => ({ ...start, to: start.face.getBoundingClientRect() }));
		/** @param {HTMLElement} face */
		const homeRank = (face) => (face.closest(".home") ? RANKS.indexOf(face.dataset.card?.charAt(0) ?? "") : null);
		const lowest = Math.min(...glides.map(({ face }) => homeRank(face) ?? RANKS.length));
		for (const { face, from, to } of glides) {
			const delay = ((homeRank(face) ?? lowest) - lowest) * SWEEP_STEP_MS;
			const translate = from ? [`${from.x - to.x}px ${from.y - to.y}px`, "0 0"] : [];
			face.animate({ translate, zIndex: [5, 5] }, { ...GLIDE, delay });
		}
		for (const face of turned) face.animate({ transform: ["scaleX(0.1)", "none"] }, TURN);
	}

	/** @param {BoardView} view @returns {[string, string[]][]} */
	#contents(view) {
		/** @type {Record<string, string[]>} */
		const all = { d: view.stock ? [FACE_DOWN] : [], w: view.waste, r: view.reserve };
		for (const suit in SUITS) all[suit] = [...RANKS.slice(0, view.home[suit] ?? 0)].map((rank) => rank + suit);
		for (const [index, pile] of view.piles.entries()) all[index + 1] = pile;
		return Object.entries(all).filter(([key]) => this.#piles.has(key));
	}

	/** @param {BoardView} view @param {string} variant */
	#lay(view, variant) {
		this.#shape = variant;
		this.view = null;
		this.#piles.clear();
		/** @param {string} id @param {string} kind @param {string} key */
		const place = (id, kind, key = id) => {
			const slot = this.#playable ? el("button", { class: "slot", type: "button" }) : el("div", "slot");
			if (key === "f") slot.append(suitMark(id));
			const label = key === "f" ? `${SUITS[id]} home` : pileName(key);
			const pile = el("div", { class: `pile ${kind}`, "data-key": key, role: "group", "aria-label": label }, slot);
			this.#piles.set(id, { pile, slot });
			return pile;
		};
		const reserve = gameOf(variant)?.reserve === true || view.reserve.length > 0;
		const top = [place("d", "stock"), place("w", reserve ? "waste" : "waste fanned"), reserve && place("r", "reserve")];
		const homes = Object.keys(SUITS).map((suit) => place(suit, `home suit-${suit}`, "f"));
		const tableau = view.piles.map((_, index) => place(String(index + 1), "column"));
		this.element.classList.toggle("playable", this.#playable);
		fill(this.element, el("div", "top", ...top, ...homes), el("div", "tableau", ...tableau));
	}

	/** @param {string} key @param {HTMLElement[]} faces @param {BoardView} view */
	#stack(key, faces, view) {
		const { pile, slot } = /** @type {{pile: HTMLElement, slot: HTMLElement}} */ (this.#piles.get(key));
		let offset = 0;
		for (const [index, face] of faces.entries()) {
			const buried = index < faces.length - 1;
			face.style.setProperty("--at", String(offset));
			face.ariaHidden = buried && key in SUITS ? "true" : null;
			if (buried) offset += face.dataset.card || key === "w" ? 1 : FACE_DOWN_STEP;
		}
		// Cards that stay are left in place, since one that is put back loses its animation and its drag.
		for (const face of pile.querySelectorAll(".card")) if (!faces.some((kept) => kept === face)) face.remove();
		for (const [index, face] of faces.entries()) {
			if (pile.children[index + 1] !== face) pile.children[index].after(face);
		}
		pile.style.setProperty("--length", String(offset));
		const count = { d: view.stock, r: view.reserve.length }[key];
		if (count) pile.dataset.count = String(count);
		else delete pile.dataset.count;
		const holds = key === "d" ? counted(view.stock, "card") : (faces.at(-1)?.ariaLabel ?? "empty");
		if (this.#playable) slot.ariaLabel = `${key === "d" ? "Draw from the " : ""}${pile.ariaLabel}: ${holds}`;
		else if (count !== undefined) pile.ariaLabel = `${pileName(key)}: ${counted(count, "card")}`;
	}
}
