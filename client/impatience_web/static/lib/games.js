/** The choice of game, which the browser remembers. */

/** @import { VariantId } from "wire" */

import { button, el, redraw } from "./dom.js";
import { prefer, preferences } from "./preferences.js";
import { TAUGHT } from "./starting.js";
import { GAMES } from "./words.js";

/** @type {readonly string[]} */
const MAIN_GAMES = TAUGHT;

export const chosenGame = () =>
	/** @type {VariantId} */ (Object.hasOwn(GAMES, preferences.variant) ? preferences.variant : MAIN_GAMES[0]);

/** The main games, with the others behind “More”. @param {() => void} changed */
export function gameChooser(changed) {
	const element = el("div", { class: "tabs", role: "group", "aria-label": "Game" });
	let showsAll = !MAIN_GAMES.includes(chosenGame());

	/** @param {string} variant */
	function tab(variant) {
		const choose = () => {
			prefer({ variant });
			draw();
			changed();
		};
		return button(GAMES[variant], choose, { "aria-pressed": String(variant === chosenGame()) });
	}

	function showAll() {
		showsAll = true;
		draw();
		element.querySelectorAll("button")[MAIN_GAMES.length]?.focus();
	}

	function draw() {
		const others = Object.keys(GAMES).filter((variant) => !MAIN_GAMES.includes(variant));
		redraw(element, [chosenGame(), showsAll], () => [
			...MAIN_GAMES.map(tab),
			...(showsAll ? others.map(tab) : [button("More", showAll, { "aria-label": "More games" })]),
		]);
	}

	draw();
	return element;
}
