/** How this browser's owner likes to play. Every tab follows a change. */

import { el } from "./dom.js";
import { load, save } from "./storage.js";

const KEY = "impatience.v1.preferences";
const DEFAULTS = { sounds: true, fourColours: false, welcomed: false, variant: "munger", strength: "ladder" };

export const preferences = { ...DEFAULTS };

function apply() {
	document.documentElement.classList.toggle("four-colours", preferences.fourColours);
	for (const box of document.querySelectorAll("input")) {
		if (box.name === "sounds" || box.name === "fourColours") box.checked = preferences[box.name];
	}
}

function read() {
	const kept = load("localStorage", KEY);
	for (const [name, usual] of Object.entries(DEFAULTS)) {
		if (typeof kept?.[name] === typeof usual) Object.assign(preferences, { [name]: kept[name] });
	}
	apply();
}

/** @param {Partial<typeof DEFAULTS>} changes */
export function prefer(changes) {
	save("localStorage", KEY, Object.assign(preferences, changes));
	apply();
}

export function switches() {
	/** @param {"sounds" | "fourColours"} name @param {string} label */
	const tick = (name, label) => {
		const change = () => prefer({ [name]: !preferences[name] });
		return el("label", "tick", el("input", { type: "checkbox", name, checked: preferences[name], change }), label);
	};
	return el("div", "row switches", tick("sounds", "Sounds"), tick("fourColours", "Four suit colours"));
}

addEventListener("storage", read);
read();
