/** The front page's lists: public tournaments and rooms, leaderboards and the day's table. */

/** @import { DailyTable, Leader, Leaderboard, Listing, TournamentListing, VariantId } from "wire" */
/** @import { Child } from "../../lib/dom.js" */
/** @import { Player } from "../../lib/player.js" */

import { sentence } from "../../lib/banner.js";
import { dailyStanding } from "../../lib/daily.js";
import { button, el, fill, panel, redraw, table, write } from "../../lib/dom.js";
import { formatOf, localTime, titleOf } from "../../lib/tournaments.js";
import { counted, fineClock, gameName, nameplate, PROVISIONAL } from "../../lib/words.js";

const ROWS = 10;
const EVENTS = 5;
const NAMES = 4;
const PHASES = {
	lobby: "waiting",
	dealing: "starting",
	countdown: "starting",
	racing: "racing",
	finished: "between races",
	closed: "closed",
};

/** @param {string} text */
const nothing = (text) => el("p", "nothing", text);

/** @param {Listing} listing */
function roomRow({ code, phase, settings, names, players, spectators, joinable, best }) {
	const facts = [gameName(settings.variant), `${names.length} of ${settings.seats}`, PHASES[phase] ?? phase];
	if (spectators) facts.push(`${spectators} watching`);
	const named = names.slice(0, NAMES).map((name, index) => nameplate({ name, player: players[index], kind: "person" }));
	const who = el(
		"span",
		"row",
		...named,
		names.length > NAMES && "…",
		!names.length && "Empty room",
		best && el("span", "tag", "best race"),
	);
	const about = el("span", "about", who, el("small", "quiet", facts.join(" · ")));
	return el(
		"li",
		"",
		about,
		el("a", { class: best ? "button primary" : "button", href: `/r/${code}` }, joinable ? "Join" : "Watch"),
	);
}

/** @param {TournamentListing} listing */
function tournamentRow({ code, settings, status, entrants, text }) {
	const when = status === "open" && settings.starts_at_ms ? `Starts ${localTime(settings.starts_at_ms)}` : text;
	const facts = el("small", "quiet", `${formatOf(settings)} · ${counted(entrants, "player")} · ${when}`);
	const about = el("span", "about", el("bdi", "who", titleOf(settings)), facts);
	return el("li", "", about, el("a", { class: "button", href: `/t/${code}` }, "Open"));
}

export class TournamentList {
	#list = el("ul", "seats");

	/** @param {() => unknown} organise */
	constructor(organise) {
		this.element = panel("Tournaments", this.#list, el("div", "row", button("Hold a tournament", organise)));
	}

	/** @param {Player} player */
	async refresh(player) {
		const { tournaments } = await player.ask({ type: "get_tournaments" }, "tournaments");
		redraw(this.#list, tournaments, () => tournaments.slice(0, EVENTS).map(tournamentRow));
	}
}

export class RoomList {
	#list = el("div");
	element = el("div", "stack", panel("Live rooms", this.#list));
	/** Loaded the first time that no race is on. @type {Promise<{element: HTMLElement} | null> | undefined} */
	#showcase;

	/** @param {Player} player */
	async refresh(player) {
		const { rooms } = await player.ask({ type: "get_rooms" }, "rooms");
		redraw(this.#list, rooms, () => [
			rooms.length
				? el("ul", "seats", ...rooms.toSorted((a, b) => Number(b.best) - Number(a.best)).map(roomRow))
				: nothing("No public room is open. Open one, and it is listed here."),
		]);
		const isRaceOn = rooms.some((room) => room.best);
		if (!isRaceOn) this.#showcase ??= import("./showcase.js").then(({ Showcase }) => Showcase.fetch(player));
		const replay = (await this.#showcase)?.element;
		if (!replay) return;
		replay.hidden = isRaceOn;
		if (!replay.isConnected) this.element.append(replay);
	}
}

/** @param {Leader[]} leaders @param {Leaderboard["own"]} own @param {boolean} byTime */
function leaderTable(leaders, own, byTime) {
	const below = own && !leaders.some(({ player }) => player === own.player) ? [own] : [];
	const rows = [...leaders, ...below].map(
		({ rank, player, name, rating, provisional, wins, races, best_ms, best_race }) => [
			String(rank),
			nameplate({ name, player, kind: "person" }, player === own?.player && "you"),
			`${wins} of ${races}`,
			byTime
				? el("a", { href: `/replay/${best_race}` }, fineClock(best_ms ?? 0))
				: `${rating}${provisional ? "?" : ""}`,
		],
	);
	if (!rows.length) return [nothing("Nobody is ranked yet. A quick match puts you here.")];
	const unsure = !byTime && leaders.some((leader) => leader.provisional);
	return [
		table(["#", "Player", "Wins", byTime ? "Time" : "Rating"], rows),
		unsure && el("small", "quiet", `${PROVISIONAL} It ranks below the established.`),
	];
}

/** @param {DailyTable} daily */
function dailyTable({ players, own, replays_open }) {
	const shown = players.slice(0, ROWS);
	if (own && !shown.some((entry) => entry.player === own.player)) shown.push(own);
	const rows = shown.map((entry) => [
		String(entry.rank),
		nameplate(entry, entry.player === own?.player && "you"),
		String(entry.home),
		replays_open ? el("a", { href: `/replay/${entry.race}` }, fineClock(entry.home_ms)) : fineClock(entry.home_ms),
	]);
	return [rows.length ? table(["#", "Player", "Home", "Time"], rows) : nothing("Nobody has played this deal yet.")];
}

export class Leaderboards {
	#player;
	#variant;
	/** @type {"rating" | "time" | "daily"} */
	#by = "rating";
	/** Of the daily table, or null for today. @type {string | null} */
	#day = null;
	#asked = 0;
	#heading = el("h2");
	#tabs = el("div", "tabs");
	#list = el("div", "stack");
	element = el("section", { class: "panel", "aria-label": "Leaderboards" }, this.#heading, this.#tabs, this.#list);

	/** @param {Player} player @param {() => VariantId} variant */
	constructor(player, variant) {
		this.#player = player;
		this.#variant = variant;
	}

	/** @param {Leader[]} above the pages already shown @param {string | null} after */
	async refresh(above = [], after = null) {
		const [by, variant, asked] = [this.#by, this.#variant(), ++this.#asked];
		write(this.#heading, `Best at ${gameName(variant)}`);
		redraw(this.#tabs, by, () => [
			this.#tab("rating", "Rating"),
			this.#tab("time", "Fastest"),
			this.#tab("daily", "By day"),
		]);
		/** @type {Child[]} */
		let content;
		try {
			if (by === "daily") {
				const { table } = await this.#player.insist({ type: "get_daily", variant, day: this.#day }, "daily");
				content = [this.#days(table), ...dailyTable(table), ...dailyStanding(table, this.#player.site)];
			} else {
				const { leaderboard } = await this.#player.insist(
					{ type: "get_leaderboard", variant, by, after },
					"leaderboard",
				);
				const leaders = [...above, ...leaderboard.players];
				const more = leaderboard.next !== null && button("Show more", () => this.refresh(leaders, leaderboard.next));
				content = [...leaderTable(leaders, leaderboard.own, by === "time"), more];
			}
		} catch (refusal) {
			content = [nothing(sentence(refusal))];
		}
		if (asked === this.#asked) fill(this.#list, ...content);
	}

	/** @param {DailyTable} table */
	#days({ day, earlier, later }) {
		/** @param {string} label @param {string | null} other */
		const turn = (label, other) => {
			const go = () => {
				this.#day = other;
				this.refresh();
			};
			return other && button(label, go, { class: "plain" });
		};
		return el("div", "row", turn("‹ Earlier", earlier), el("b", "", day), turn("Later ›", later));
	}

	/** @param {"rating" | "time" | "daily"} by @param {string} label */
	#tab(by, label) {
		const choose = () => {
			this.#by = by;
			this.refresh();
		};
		return button(label, choose, { "aria-pressed": String(by === this.#by) });
	}
}
