/** The moderators' page. Its fragment chooses the queue (none), `#/log`, or a player's dossier. */

/** @import { Child } from "../../lib/dom.js" */

import { goTo } from "../../lib/addresses.js";
import { autoJoin } from "../../lib/autojoin.js";
import { action, sentence, showConnection } from "../../lib/banner.js";
import { el, field, fill, fillPage, form, panel } from "../../lib/dom.js";
import { Player } from "../../lib/player.js";
import { dossierPanels } from "./dossier.js";
import { actionRow, reportRow } from "./evidence.js";
import { Measures } from "./measures.js";

/** A panel that grows by a page at a time. @param {string} heading @param {string} none
 * @param {(after: string | null) => Promise<[HTMLElement[], string | null]>} fetchPage */
async function paged(heading, none, fetchPage) {
	const [list, foot] = [el("ul", "cases"), el("div", "stack")];
	/** @param {string | null} after */
	const grow = async (after) => {
		const [rows, next] = await fetchPage(after);
		list.append(...rows);
		fill(foot, next ? action("Show more", () => grow(next)) : !list.firstChild && el("p", "nothing", none));
	};
	await grow(null);
	return [panel(heading, list, foot)];
}

export async function open() {
	const player = new Player();
	showConnection(player);
	autoJoin(player);
	const measures = new Measures(player, show);
	const content = el("div", "stack");
	const who = el("input", { required: true, maxlength: 128, autocomplete: "off" });
	let asked = 0;

	/** @param {string} part @returns {Promise<Child[]>} */
	async function look(part) {
		if (!part) {
			return paged("Reports and flags", "Nothing is waiting.", async (after) => {
				const { page } = await player.insist({ type: "get_reports", after }, "reports");
				return [page.reports.map((report) => reportRow(report, measures)), page.next];
			});
		}
		if (part === "/log") {
			return paged("Log", "Nothing has been done yet.", async (after) => {
				const { page } = await player.insist({ type: "get_actions", after }, "actions");
				return [page.actions.map(actionRow), page.next];
			});
		}
		const { dossier } = await player.insist({ type: "get_dossier", player: decodeURIComponent(part) }, "dossier");
		return dossierPanels(dossier, measures);
	}

	async function show() {
		const mine = ++asked;
		const refused = (/** @type {unknown} */ refusal) => [el("p", { class: "note", role: "alert" }, sentence(refusal))];
		const parts = await look(location.hash.slice(1)).catch(refused);
		if (mine === asked) fill(content, ...parts);
	}

	const find = () => goTo(`/moderate#${encodeURIComponent(who.value.trim())}`);
	const links = [el("a", { class: "button", href: "#" }, "Queue"), el("a", { class: "button", href: "#/log" }, "Log")];
	const finder = form("row share", find, field("A player's id or claimed name", who), el("button", "", "Look up"));
	fillPage(el("div", "stack narrow profile", el("h1", "", "Moderation"), el("nav", "row", ...links), finder, content));
	addEventListener("hashchange", show);
	// A link to where the page is already looks again.
	for (const link of links) link.addEventListener("click", () => link.hash === location.hash && show());
	await show();
}
