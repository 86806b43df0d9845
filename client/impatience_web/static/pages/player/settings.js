/** How this browser's owner likes to play. */

import { field, panel, select } from "../../lib/dom.js";
import { prefer, preferences, switches } from "../../lib/preferences.js";
import { STRENGTHS } from "../../lib/words.js";

export function settingsPanel() {
	/** @type {HTMLSelectElement} */
	const bot = select(STRENGTHS, preferences.strength, { change: () => prefer({ strength: bot.value }) });
	return panel("Settings", field("Bot to race", bot), switches());
}
