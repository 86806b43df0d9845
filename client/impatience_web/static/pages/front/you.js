/** Who the visitor is, how they have done, and what is waiting for them. */

/** @import { Profile } from "wire" */
/** @import { Player } from "../../lib/player.js" */

import { button, el, field, fill } from "../../lib/dom.js";
import { chosenGame } from "../../lib/games.js";
import { raceRow } from "../../lib/history.js";
import { nameBox } from "../../lib/options.js";
import { enter } from "../../lib/starting.js";
import { counted, gameName } from "../../lib/words.js";

const RACES_SHOWN = 3;

/** @param {string} text @param {HTMLElement} control */
const waitingRow = (text, control) => el("li", "", el("span", "", text), control);

export class You {
	#player;
	#act;
	/** @type {Profile | null} */
	#profile = null;
	#heading = el("h2", "", "You");
	#record = el("div", "stack");
	#moderation = el("a", { href: "/moderate", hidden: true }, "Moderation");
	#waiting = el("ul", "seats");
	waiting = el("section", { class: "panel awaited", "aria-label": "Waiting for you", hidden: true }, this.#waiting);
	#sawRaces = () => {};
	/** Settles if the player turns out to have raced before. @type {Promise<void>} */
	hasRaced = new Promise((settle) => {
		this.#sawRaces = settle;
	});

	/** @param {Player} player @param {(act: () => Promise<unknown>) => unknown} act starts a race */
	constructor(player, act) {
		this.#player = player;
		this.#act = act;
		this.name = nameBox(player);
		const parts = [this.#heading, field("Your name", this.name), this.#record];
		this.element = el("section", { class: "panel", "aria-label": "You" }, ...parts);
		let { name } = player;
		player.addEventListener("change", () => {
			this.#moderation.hidden = !player.moderator;
			if (name !== player.name) fill(this.#heading, "You are ", el("bdi", "", player.name));
			name = player.name;
		});
		// The banner says why, if the server cannot be reached.
		const refresh = () => document.hidden || this.#refresh().catch(() => {});
		document.addEventListener("visibilitychange", refresh);
		refresh();
	}

	draw() {
		if (!this.#profile) return;
		const { records, recent, streak, rung } = this.#profile;
		const { rating, provisional } = records.find((record) => record.variant === chosenGame()) ?? {};
		const rated = rating ? `Rated ${rating}${provisional ? ", provisionally," : ""}` : "Not rated yet";
		const facts = [
			`${rated} at ${gameName(chosenGame())}.`,
			`Rung ${rung} of the bot ladder.`,
			streak > 0 && `Daily streak: ${counted(streak, "day")}.`,
		];
		fill(
			this.#record,
			el("p", "quiet", facts.filter(Boolean).join(" ")),
			recent.length > 0 && el("ul", "races", ...recent.slice(0, RACES_SHOWN).map(raceRow)),
			el(
				"div",
				"row more-of",
				el("a", { href: "/you" }, "Your races, name and devices"),
				this.#moderation,
				recent.length === 0 && el("a", { href: "/link" }, "Played on another device?"),
			),
		);
	}

	async #refresh() {
		const { profile } = await this.#player.insist({ type: "get_profile" }, "profile");
		this.#profile = profile;
		if (profile.recent.length) this.#sawRaces();
		this.draw();
		const rows = await Promise.all([this.#roomRow(profile), this.#dailyRow(profile)]);
		fill(this.#waiting, ...rows);
		this.waiting.hidden = !rows.some(Boolean);
	}

	/** The race that is on, or else the last room that the player sat in and did not leave, unless it has closed.
	 * @param {Profile} profile */
	async #roomRow({ racing }) {
		if (racing) {
			return waitingRow(
				"Your race is still on.",
				el("a", { class: "button primary", href: `/r/${racing}` }, "Back to your race"),
			);
		}
		const { identity } = this.#player;
		const { room } = identity.kept;
		if (!room) return null;
		if ((await fetch(`/r/${room}`, { method: "HEAD" })).status === 404) {
			identity.keep({ room: undefined });
			return null;
		}
		return waitingRow(`You have a seat in room ${room}.`, el("a", { class: "button", href: `/r/${room}` }, "Go back"));
	}

	/** @param {Profile} profile */
	async #dailyRow({ streak, racing }) {
		if (!streak || racing) return null;
		const variant = chosenGame();
		const { table } = await this.#player.insist({ type: "get_daily", variant }, "daily");
		const play = () => this.#act(() => enter(this.#player, { type: "play_daily", variant }));
		const text = `Today’s deal of ${gameName(variant)} is waiting. Your streak is ${counted(streak, "day")}.`;
		return table.own ? null : waitingRow(text, button("Play it", play));
	}
}
