/** Reports and the log's entries, as lines of a list. All that is in them may be a user's text. */

/** @import { Action, Named, Pace, Report } from "wire" */
/** @import { Measures } from "./measures.js" */

import { el } from "../../lib/dom.js";
import { REASONS } from "../../lib/protection.js";
import { counted, dateTime, fineClock } from "../../lib/words.js";
import { SPANS } from "./measures.js";

/** @type {Record<string, string>} */
const HEADINGS = { ...REASONS, held: "Held: too fast for a person", fast: "Flagged: doubtfully fast" };

/** A name that leads to its player's dossier. @param {Named} who */
export const suspect = ({ player, name }) => el("a", { class: "who", href: `#${player}` }, el("bdi", "", name));

/** @param {Pace} pace */
export function paceText({ commands, elapsed_ms }) {
	const each = commands ? `, ${Math.round(elapsed_ms / commands)} ms each` : "";
	return `${counted(commands, "command")} in ${fineClock(elapsed_ms)}${each}`;
}

/** @param {Report} filed @param {Measures} measures */
export function reportRow(filed, measures) {
	const { id: report, at_ms, reason, player, by, text, race, pace, chat, open } = filed;
	const tournament = text.match(/^Tournament (\/t\/\w+)/)?.[1];
	const lines = chat.map((line) => el("p", "", el("bdi", "who", line.name), " ", el("bdi", "", line.text)));
	const choices = () => [
		measures.button("dismiss", { player, report }),
		reason === "held" && measures.button("release", { player, race, report }),
		race && measures.button("void", { player, race, report }),
		.../** @type {const} */ (["mute", "rename", "ban"]).map((measure) => measures.button(measure, { player, report })),
	];
	return el(
		"li",
		"",
		el("div", "row", suspect(player), el("b", "", HEADINGS[reason] ?? reason), !open && el("span", "tag", "closed")),
		filed.banned && el("span", "tag", `banned ${filed.banned}`),
		el("small", "quiet", dateTime(at_ms), " · by ", by ? suspect(by) : "the server"),
		text && el("p", "", el("bdi", "", text)),
		tournament && el("a", { href: tournament, target: "_blank" }, "Open the tournament"),
		race && el("div", "row", pace && paceText(pace), el("a", { href: `/replay/${race}`, target: "_blank" }, "Replay")),
		lines.length > 0 && el("div", "note", ...lines),
		open && el("div", "row", ...choices()),
	);
}

/** @param {Action} action */
export function actionRow({ at_ms, measure, by, why, player, race, for_s, name }) {
	const span = for_s !== null && (SPANS[for_s] ?? `${for_s} s`);
	const replay = race && el("a", { href: `/replay/${race}`, target: "_blank" }, "Replay");
	const terms = [span && el("span", "tag", span), name && el("bdi", "", `to ${name}`), replay];
	return el(
		"li",
		"",
		el("div", "row", el("b", "", measure.replace("_", " ")), player && suspect(player), ...terms),
		el("p", "", el("bdi", "", why)),
		el("small", "quiet", dateTime(at_ms), " · by ", by ? suspect(by) : "the operator"),
	);
}
