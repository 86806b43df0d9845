/** The server's news as lines of a list: public rooms, tournaments and recent results. */

/** @import { Counts, Listing, RecentResult, TournamentListing } from "wire" */
/** @import { Player } from "./player.js" */

import { el } from "./dom.js";
import { formatOf, localTime, titleOf } from "./tournaments.js";
import { counted, gameName, nameplate } from "./words.js";

const NAMES = 4;
const PHASES = {
	lobby: "waiting",
	dealing: "starting",
	countdown: "starting",
	racing: "racing",
	finished: "between races",
	closed: "closed",
};

/** Calls `draw` with the news whenever it changes. A page that is out of sight is sent none.
 * @param {Player} player @param {(news: NonNullable<Player["news"]>) => void} draw */
export function followNews(player, draw) {
	let drawn = player.news;
	player.addEventListener("change", () => {
		if (player.news && player.news !== drawn) draw(player.news);
		drawn = player.news;
	});
	document.addEventListener("visibilitychange", () => player.followNews(!document.hidden));
	player.followNews(true);
}

/** @param {HTMLElement[]} rows @param {string} none what to say if there are no rows */
export const listOf = (rows, none) => (rows.length ? el("ul", "seats", ...rows) : el("p", "nothing", none));

/** @param {Listing[]} rooms */
export const bestFirst = (rooms) => rooms.toSorted((a, b) => Number(b.best) - Number(a.best));

/** @param {Counts} counts */
export function countsLine({ online, waiting, racing }) {
	const figures = Object.entries({ online, waiting, racing });
	return el("p", "counts", ...figures.map(([state, count]) => el("span", "", el("b", "", String(count)), ` ${state}`)));
}

/** @param {Listing} listing */
export function roomRow({ code, phase, settings, names, players, spectators, joinable, best }) {
	const facts = [gameName(settings.variant), `${names.length} of ${settings.seats}`, PHASES[phase] ?? phase];
	if (spectators) facts.push(`${spectators} watching`);
	const named = names.slice(0, NAMES).map((name, index) => nameplate({ name, player: players[index], kind: "person" }));
	const who = el(
		"span",
		"row names",
		...named,
		names.length > NAMES && "…",
		!names.length && "Empty room",
		best && el("span", "tag live", "best race"),
	);
	const about = el("span", "about", who, el("small", "quiet", facts.join(" · ")));
	return el("li", "", about, el("a", { class: "button", href: `/r/${code}` }, joinable ? "Join" : "Watch"));
}

/** @param {TournamentListing} listing */
export function tournamentRow({ code, settings, status, entrants, text }) {
	const when = status === "open" && settings.starts_at_ms ? `Starts ${localTime(settings.starts_at_ms)}` : text;
	const facts = el("small", "quiet", `${formatOf(settings)} · ${counted(entrants, "player")} · ${when}`);
	const about = el("span", "about", el("bdi", "who", titleOf(settings)), facts);
	return el("li", "", about, el("a", { class: "button", href: `/t/${code}` }, "Open"));
}

/** @param {RecentResult} result */
export function resultRow({ race, seat, variant, ended_at_ms, player, name, text, replay }) {
	const ended = new Date(ended_at_ms);
	const isToday = ended.toDateString() === new Date().toDateString();
	const when = ended.toLocaleString(undefined, isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
	const story = el("span", "story", nameplate({ name, player, kind: "person" }), ` ${text}`);
	const about = el("span", "about", story, el("small", "quiet", `${gameName(variant)} · ${when}`));
	return el("li", "", about, replay && el("a", { href: `/replay/${race}#${seat}` }, "Replay"));
}
