/** What a moderator can do. Each asks why, for the log. */

/** @import { Moderate, Named } from "wire" */
/** @import { Player } from "../../lib/player.js" */
/** @typedef {{player: Named, race?: string | null, report?: string}} Subject */

import { askForm, toast } from "../../lib/banner.js";
import { button, el, field, select } from "../../lib/dom.js";

/** The button, and what it does. */
const MEASURES = {
	dismiss: ["Dismiss", "The report is closed, and nothing else is done."],
	mute: ["Mute", "They cannot chat, change their name or write a title."],
	unmute: ["Unmute", "They can chat again."],
	ban: ["Ban", "They cannot play, and are off every public table."],
	unban: ["Unban", "They can play, and are back on the tables."],
	rename: ["Rename", "They go by another name."],
	void: ["Void the race", "It no longer counts, and their rivals get their points back."],
	release: ["Release", "The held run counts after all."],
};
const VOID_ALL = ["Void all races", "None of their races counts any more, and their rivals get their points back."];
/** @type {Record<string, string>} by their seconds */
export const SPANS = { 3600: "An hour", 86400: "A day", 604800: "A week", 2592000: "30 days", "": "For good" };

export class Measures {
	#player;
	#taken;

	/** @param {Player} player @param {() => unknown} taken */
	constructor(player, taken) {
		this.#player = player;
		this.#taken = taken;
	}

	/** @param {Moderate["measure"]} measure @param {Subject} subject */
	button(measure, { player, race, report }) {
		const [label, effect] = measure === "void" && !race ? VOID_ALL : MEASURES[measure];
		return button(label, () => {
			const why = el("input", { required: true, maxlength: 500, autocomplete: "off" });
			const span = (measure === "mute" || measure === "ban") && select(SPANS, "86400", {});
			const name = measure === "rename" && el("input", { required: true, maxlength: 24, autocomplete: "off" });
			const take = async () => {
				const terms = { for_s: (span && Number(span.value)) || null, name: name ? name.value : null };
				const about = { player: player.player, race, report };
				await this.#player.ask({ type: "moderate", measure, why: why.value, ...about, ...terms }, "done");
				toast("Done, and logged.");
				this.#taken();
			};
			const fields = [name && field("New name", name), field("Why", why), span && field("For how long", span)];
			askForm(`${label}: ${player.name}`, label, take, el("p", "", effect), ...fields);
		});
	}
}
