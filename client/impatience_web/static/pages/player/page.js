/** A player: their ratings and best times, and all their races that the viewer may see. */

/** @import { Profile, RaceSummary, VariantId } from "wire" */

import { autoJoin } from "../../lib/autojoin.js";
import { action, sentence, showConnection } from "../../lib/banner.js";
import { el, fill, fillPage, panel, redraw, select, table } from "../../lib/dom.js";
import { raceRow } from "../../lib/history.js";
import { Player } from "../../lib/player.js";
import {
	counted,
	dateTime,
	fineClock,
	GAMES,
	gameName,
	nameplate,
	ordinal,
	PROVISIONAL,
	ratingOf,
} from "../../lib/words.js";
import { accountPanel } from "./account.js";
import { blockedPanel, guards } from "./blocking.js";
import { devicesPanel } from "./devices.js";
import { ratingGraph } from "./graph.js";
import { playersPanel } from "./players.js";
import { settingsPanel } from "./settings.js";
import { trialsPanel } from "./trials.js";

const FILTERS = { "": "All races", rated: "Rated", won: "Won", daily: "Daily deals" };
const AGAINST = "against";

/** @param {string} [idOrName] or else the viewer */
export async function open(idOrName) {
	const viewer = new Player();
	showConnection(viewer);
	autoJoin(viewer);
	const { profile } = await viewer.insist({ type: "get_profile", player: idOrName }, "profile");
	const { id, name, kind } = profile.player;
	const isOwn = id === viewer.id;
	// A name can change, which would leave nobody at this address.
	if (isOwn) history.replaceState(history.state, "", `/player/${id}`);
	if (isOwn) document.querySelector("nav [href='/you']")?.setAttribute("aria-current", "page");
	const [heading, account, players] = [el("h1"), el("div"), el("div")];
	const showName = () => {
		const { name, claimed } = isOwn ? viewer : profile.player;
		document.title = `${name} · Impatience`;
		redraw(heading, [name, claimed], () => [nameplate({ name, kind }, isOwn && "you", !claimed && "guest")]);
		if (!isOwn) return;
		redraw(account, [name, claimed], () => [accountPanel(viewer)]);
		redraw(players, name, () => [playersPanel(viewer)]);
	};
	viewer.addEventListener("change", showName);
	showName();
	const races = new Races(viewer, id, isOwn);
	const score = profile.against_you;
	fillPage(
		el(
			"div",
			"stack narrow profile",
			heading,
			!isOwn && guards(viewer, { player: id, name }),
			profile.streak > 0 && el("p", "", `Daily deal streak: ${counted(profile.streak, "day")}.`),
			score &&
				el(
					"p",
					"note",
					`In ${counted(score.races, "race")} together you won ${score.yours}, and they ${score.theirs}.`,
				),
			profile.records.length > 0 && records(profile),
			...profile.trials.map(trialsPanel),
			profile.tournaments.length > 0 && honours(profile),
			races.element,
			...(isOwn ? [account, settingsPanel(), blockedPanel(viewer), devicesPanel(viewer), players] : []),
		),
	);
	await races.show([], null);
}

/** @param {Profile} profile */
function records({ records }) {
	const rows = records.map(({ variant, races, wins, rating, provisional, best_ms, best_race, best_seat }) => {
		const best = best_ms === null ? "–" : fineClock(best_ms);
		return [
			gameName(variant),
			`${wins} of ${races}`,
			rating === null ? "–" : ratingOf(rating, provisional),
			best_race ? el("a", { href: `/replay/${best_race}#${best_seat ?? ""}` }, best) : best,
		];
	});
	const note = "A win or a best time needs a rival, a secret deal and no house rules.";
	return panel(
		"Record",
		table(["Game", "Wins", "Rating", "Best"], rows),
		el("small", "quiet", note, records.some((one) => one.rating !== null && one.provisional) && ` ${PROVISIONAL}`),
		...records.map(ratingGraph),
	);
}

/** @param {Profile} profile */
function honours({ tournaments }) {
	const rows = tournaments.map(({ code, title, ended_at_ms, place, entrants }) => {
		const name = el("bdi", "who", title);
		const about = el(
			"span",
			"about",
			code ? el("a", { href: `/t/${code}` }, name) : name,
			el("small", "quiet", dateTime(ended_at_ms)),
		);
		return el("li", "", about, el("b", "", `${ordinal(place)} of ${entrants}`));
	});
	return panel("Tournaments", el("ul", "seats", ...rows));
}

class Races {
	#viewer;
	#player;
	#isOwn;
	#asked = 0;
	#game = select({ "": "All games", ...GAMES }, "", { "aria-label": "Game", change: () => this.show([], null) });
	#only = select(FILTERS, "", { "aria-label": "Which races", change: () => this.show([], null) });
	#list = el("div", "stack");
	element = panel("Races", el("div", "row", this.#game, this.#only), this.#list);

	/** @param {Player} viewer @param {string} player @param {boolean} isOwn */
	constructor(viewer, player, isOwn) {
		this.#viewer = viewer;
		this.#player = player;
		this.#isOwn = isOwn;
		if (!isOwn) this.#only.add(el("option", { value: AGAINST }, "Against you"));
	}

	/** @param {RaceSummary[]} above the pages already shown @param {string | null} after */
	async show(above, after) {
		const asked = ++this.#asked;
		const variant = /** @type {VariantId} */ (this.#game.value) || null;
		const rival = this.#only.value === AGAINST ? this.#viewer.id : null;
		const only = rival ? null : /** @type {"rated" | "won" | "daily"} */ (this.#only.value) || null;
		const request = /** @type {const} */ ({ type: "get_history", player: this.#player, variant, only, rival, after });
		const answer = await this.#viewer.insist(request, "history").catch(sentence);
		if (asked !== this.#asked) return;
		const failed = typeof answer === "string";
		const races = failed ? above : [...above, ...answer.history.races];
		const next = failed ? after : answer.history.next;
		const none =
			variant || only || rival
				? "No such race."
				: this.#isOwn
					? "You have finished no race yet."
					: "No public race, and none against you.";
		const hadFocus = this.#list.contains(document.activeElement);
		const rows = races.map(raceRow);
		fill(
			this.#list,
			rows.length ? el("ul", "races", ...rows) : !failed && el("p", "nothing", none),
			failed && el("p", { class: "bad", role: "alert" }, answer),
			(failed || next !== null) && action(failed ? "Try again" : "Show more", () => this.show(races, next)),
		);
		if (hadFocus) rows[above.length]?.querySelector("a")?.focus({ preventScroll: true });
	}
}
