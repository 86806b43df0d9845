/** Other racers' boards, side by side. Any of them can be made the large one. */

/** @import { BoardView, RacerView } from "wire" */
/** @typedef {{seat: number, racer: Pick<RacerView, "name" | "kind" | "home" | "status"> & {player?: string | null, ending?: string}, board: BoardView}} Seen */

import { Board } from "./board.js";
import { button, el, fill, redraw, write } from "./dom.js";
import { seatColour } from "./standings.js";
import { endingOf, nameplate } from "./words.js";

export class Gallery {
	element = el("div", "gallery");
	/** @type {Map<number, {frame: HTMLElement, title: HTMLElement, follow: HTMLElement, caption: HTMLElement, board: Board}>} */
	#frames = new Map();
	#race = "";

	/** @param {{id: string, variant: string}} race @param {(Seen & {caption: string, marked?: boolean})[]} seen */
	show(race, seen) {
		if (race.id !== this.#race) this.#frames.clear();
		this.#race = race.id;
		const frames = seen.map(({ seat, racer, board, caption, marked }) => {
			const parts = this.#frames.get(seat) ?? this.#frame(seat, racer.name);
			redraw(parts.title, [racer.home, endingOf(racer)], () => [
				nameplate(racer, endingOf(racer)),
				el("span", "count", String(racer.home), el("small", "", " home")),
			]);
			write(parts.caption, caption);
			parts.caption.classList.toggle("refusal", Boolean(marked));
			parts.board.show(board, race.variant);
			return parts.frame;
		});
		const { children } = this.element;
		if (children.length !== frames.length || frames.some((frame, i) => frame !== children[i])) {
			fill(this.element, ...frames);
		}
	}

	/** @param {number} seat @param {string} name */
	#frame(seat, name) {
		const click = () => {
			for (const [other, { follow }] of this.#frames) {
				follow.ariaPressed = String(other === seat && follow.ariaPressed !== "true");
			}
			frame.scrollIntoView({ block: "nearest" }); // it has moved to the top, or back
		};
		const title = el("div", "named");
		const follow = button("Follow", click, { class: "plain", "aria-label": `Follow ${name}`, "aria-pressed": "false" });
		const caption = el("p", "message");
		const board = new Board(`${name}'s board`);
		const frame = el("section", `felt ${seatColour(seat)}`, el("div", "title", title, follow), board.element, caption);
		const parts = { frame, title, follow, caption, board };
		this.#frames.set(seat, parts);
		return parts;
	}
}
