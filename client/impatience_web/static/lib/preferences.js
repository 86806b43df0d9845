/** How this browser's owner likes to play. Every tab follows a change. */

import { el } from "./dom.js";
import { load, save } from "./storage.js";

const KEY = "impatience.v1.preferences";
const SWITCHES = /** @type {const} */ ([
	["oneTap", "One-tap moves"],
	["leftHanded", "Left-handed on a phone"],
	["fourColours", "Four suit colours"],
	["sounds", "Sounds"],
]);
const DEFAULTS = {
	oneTap: false,
	leftHanded: false,
	fourColours: false,
	sounds: true,
	welcomed: false,
	variant: "munger",
	strength: "ladder",
};

export const preferences = { ...DEFAULTS };

function apply() {
	document.documentElement.classList.toggle("four-colours", preferences.fourColours);
	document.documentElement.classList.toggle("left-handed", preferences.leftHanded);
	for (const [name] of SWITCHES) {
		for (const box of document.getElementsByName(name)) Object.assign(box, { checked: preferences[name] });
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
	const ticks = SWITCHES.map(([name, label]) => {
		const change = () => prefer({ [name]: !preferences[name] });
		return el("label", "tick", el("input", { type: "checkbox", name, checked: preferences[name], change }), label);
	});
	return el("div", "row switches", ...ticks);
}

addEventListener("storage", read);
read();
