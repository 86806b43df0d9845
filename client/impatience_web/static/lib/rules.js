/** The rules and the controls, in words. */

/** @import { Child } from "./dom.js" */

import { button, dialog, el, table } from "./dom.js";
import { preferences } from "./preferences.js";
import { gameName, gameOf, isTouch } from "./words.js";

const KEYS = [
	["1–7 w r", "Pick up from a pile, the waste or the reserve"],
	["1–7 f", "Put it on a pile, or send it home"],
	["1 1", "The same key twice plays the obvious move"],
	["a b c e", "Choose, where more than one group fits"],
	["d space", "Draw"],
	["s", "Sweep"],
	["← → ↑ ↓ enter", "Go from pile to pile, and choose one"],
	["esc", "Put the cards back"],
	["u", "Undo, where the room allows it"],
];

/** @param {string} variant */
function rulesOf(variant) {
	const [Tap, tap] = isTouch() ? ["Tap", "tap"] : ["Click", "click"];
	const game = gameOf(variant);
	return {
		...(game && { Deal: game.deal, ...game.rules }),
		Move: preferences.oneTap
			? `${Tap} a card for its obvious move, or drag it where you want it.`
			: `Drag a card, or ${tap} it and then where it goes. ${Tap} it twice for the obvious move.`,
		Draw: `${Tap} the stock to turn a card onto the waste, whose top card can be played.`,
		...game?.terms,
	};
}

/** @param {string} variant @param {Child} [notice] what must stay in sight meanwhile @param {Child} [offer] */
export function showRules(variant, notice, offer) {
	const rules = Object.entries(rulesOf(variant)).flatMap(([term, rule]) => [el("dt", "", term), el("dd", "", rule)]);
	const rows = KEYS.map(([keys, does]) => [
		el("span", "keys", ...keys.split(" ").map((key) => el("kbd", "", key))),
		does,
	]);
	const close = button("Close", () => box.close(), { class: "primary" });
	const box = dialog(
		`How to play ${gameName(variant)}`,
		notice,
		el("dl", "rules", ...rules),
		!isTouch() && table(["Keys", "What they do"], rows),
		el("div", "row end", offer, close),
	);
	box.classList.add("help");
	close.focus({ preventScroll: true });
	box.scrollTop = 0;
}
