/** Who is best at each game: by rating, by time, and at each day's deal. The fragment chooses which. */

/** @import { DailyTable, Leader, Leaderboard } from "wire" */
/** @import { Child } from "../../lib/dom.js" */

import { autoJoin } from "../../lib/autojoin.js";
import { sentence, showConnection } from "../../lib/banner.js";
import { dailyStanding } from "../../lib/daily.js";
import { button, el, fill, fillPage, redraw, table } from "../../lib/dom.js";
import { chosenGame, gameChooser } from "../../lib/games.js";
import { Player } from "../../lib/player.js";
import { fineClock, nameplate, PROVISIONAL, ratingOf } from "../../lib/words.js";

const TABS = /** @type {const} */ ([
	["rating", "Rating"],
	["time", "Fastest"],
	["week", "This week"],
	["daily", "Daily deal"],
]);

export async function open() {
	const player = new Player();
	showConnection(player);
	autoJoin(player);
	const tables = new Tables(player);
	const head = el(
		"header",
		"page-head",
		el("h1", "", "Tables"),
		gameChooser(() => tables.show()),
	);
	fillPage(el("div", "stack narrow", head, tables.element));
	await tables.show();
}

/** @param {string} text */
const nothing = (text) => el("p", "nothing", text);

/** @param {Leader[]} leaders @param {Leaderboard["own"]} own @param {boolean} byTime */
function leaderTable(leaders, own, byTime) {
	const below = own && !leaders.some(({ player }) => player === own.player) ? [own] : [];
	const rows = [...leaders, ...below].map(
		({ rank, player, name, rating, provisional, wins, races, best_ms, best_race }) => [
			String(rank),
			nameplate({ name, player, kind: "person" }, player === own?.player && "you"),
			`${wins} of ${races}`,
			byTime ? el("a", { href: `/replay/${best_race}` }, fineClock(best_ms ?? 0)) : ratingOf(rating, provisional),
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
function dailyTable({ players, own, replays_open, entrants }) {
	const below = own && !players.some((entry) => entry.player === own.player) ? [own] : [];
	const rows = [...players, ...below].map((entry) => [
		String(entry.rank),
		nameplate(entry, entry.player === own?.player && "you"),
		String(entry.home),
		replays_open ? el("a", { href: `/replay/${entry.race}` }, fineClock(entry.home_ms)) : fineClock(entry.home_ms),
	]);
	return [
		rows.length ? table(["#", "Player", "Home", "Time"], rows) : nothing("Nobody has played this deal yet."),
		entrants > players.length && el("small", "quiet", `The best ${players.length} of ${entrants}.`),
	];
}

class Tables {
	#player;
	#by = (TABS.find(([by]) => location.hash === `#${by}`) ?? TABS[0])[0];
	/** Of the daily table, or null for today. @type {string | null} */
	#day = null;
	#asked = 0;
	#tabs = el("div", "tabs");
	#days = el("div", "days");
	#list = el("div", "stack");
	element = el("section", { class: "panel", "aria-label": "Leaderboards" }, this.#tabs, this.#days, this.#list);

	/** @param {Player} player */
	constructor(player) {
		this.#player = player;
	}

	/** @param {Leader[]} above the pages already shown @param {string | null} after */
	async show(above = [], after = null) {
		const [by, variant, asked] = [this.#by, chosenGame(), ++this.#asked];
		redraw(this.#tabs, by, () => TABS.map((tab) => this.#tab(tab)));
		this.#days.hidden = by !== "daily";
		/** @type {Child[]} */
		let content;
		try {
			if (by === "daily") {
				const { table } = await this.#player.insist({ type: "get_daily", variant, day: this.#day }, "daily");
				if (asked === this.#asked) this.#drawDays(table);
				content = [...dailyTable(table), ...(table.own ? dailyStanding(table, this.#player.site) : [])];
			} else {
				const request = /** @type {const} */ ({ type: "get_leaderboard", variant, by, after });
				const { players, next, own } = (await this.#player.insist(request, "leaderboard")).leaderboard;
				const leaders = [...above, ...players];
				const more = next !== null && button("Show more", () => this.show(leaders, next));
				content = [...leaderTable(leaders, own, by !== "rating"), more];
			}
		} catch (refusal) {
			content = [nothing(sentence(refusal))];
		}
		if (asked === this.#asked) fill(this.#list, ...content);
	}

	/** @param {DailyTable} table */
	#drawDays({ day, earlier, later }) {
		/** @param {string} label @param {string | null} other */
		const turn = (label, other) => {
			const go = () => {
				this.#day = other;
				this.show();
			};
			return button(label, go, { class: "plain", disabled: !other });
		};
		const date = new Date(day).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });
		redraw(this.#days, [day, earlier, later], () => [
			turn("‹ Earlier", earlier),
			el("b", "", date),
			turn("Later ›", later),
		]);
	}

	/** @param {(typeof TABS)[number]} tab */
	#tab([by, label]) {
		const choose = () => {
			this.#by = by;
			history.replaceState(history.state, "", `#${by}`);
			this.show();
		};
		return button(label, choose, { "aria-pressed": String(by === this.#by) });
	}
}
