/** The front page: every way into a race, what is on, and who is best. */

/** @import { RoomOptions, VariantId } from "wire" */

import { goTo } from "../../lib/addresses.js";
import { autoJoin } from "../../lib/autojoin.js";
import { once, showConnection } from "../../lib/banner.js";
import { cardFace } from "../../lib/board.js";
import { button, el, field, fill, fillPage, form, panel, redraw, select } from "../../lib/dom.js";
import { askOptions, nameBox } from "../../lib/options.js";
import { Player } from "../../lib/player.js";
import { prefer, preferences, switches } from "../../lib/preferences.js";
import { queueUp } from "../../lib/queue.js";
import { showRules } from "../../lib/rules.js";
import { enter, learn, raceBot, TAUGHT } from "../../lib/starting.js";
import { GAMES, gameName, STRENGTHS } from "../../lib/words.js";
import { Leaderboards, RoomList, TournamentList } from "./listings.js";
import { You } from "./you.js";

const REFRESH_MS = 5000;

export async function open() {
	const player = new Player();
	showConnection(player);
	autoJoin(player);
	new FrontPage(player).open();
}

/** @param {string} site */
function terminalGuide(site) {
	return [
		el(
			"p",
			"",
			"The terminal client is the fastest way to play. With Python 3.11 or later, from a copy of the source:",
		),
		el("pre", { tabindex: 0 }, `pip install .\nimpatience --server ${site}`),
		el("p", "quiet", "Any invite link works there too: ", el("code", "", "impatience join LINK")),
	];
}

class FrontPage {
	#player;
	#name;
	#game = select(GAMES, preferences.variant, { change: () => this.#chosen() });
	#strength = select(STRENGTHS, preferences.strength, { change: () => this.#chosen() });
	#layout = el("div", "front");
	#rooms = new RoomList();
	#tournaments = new TournamentList(() =>
		this.#once(async () => (await import("./organise.js")).askTournament(this.#player, this.#variant)),
	);
	#you;
	/** @type {Leaderboards} */
	#leaders;

	/** @param {Player} player */
	constructor(player) {
		this.#player = player;
		this.#name = nameBox(player);
		this.#you = new You(player);
		this.#leaders = new Leaderboards(player, () => this.#variant);
	}

	get #variant() {
		return /** @type {VariantId} */ (this.#game.value);
	}

	open() {
		const player = this.#player;
		const guide = el("div", "stack");
		const code = el("input", {
			required: true,
			autocomplete: "off",
			autocapitalize: "characters",
			placeholder: "K7M4XA",
		});
		const follow = () => goTo(`/join?${new URLSearchParams({ invite: code.value })}`);
		const fan = ["TS", "JH", "QC", "KD", "AS"].map((card) => cardFace(card));
		const pitch = "Everyone gets the same deal at the same instant. First to send every card home wins. No sign-up.";
		const words = el("div", "", el("h1", "", "Patience, raced."), el("p", "", pitch));
		const invite = panel(
			"Have a code?",
			form("row share", follow, field("Code or link", code), el("button", "", "Open")),
		);
		const choices = [field("Your name", this.#name), field("Game", this.#game), field("Bot", this.#strength)];
		const rules = button("How to play", () => showRules(this.#variant));
		fill(
			this.#layout,
			el("section", "felt hero", words, el("div", { class: "fan", "aria-hidden": "true" }, ...fan)),
			this.#you.resume,
			!preferences.welcomed && this.#welcome(),
			el("section", { class: "panel start", "aria-label": "Play" }, el("div", "choices", ...choices), this.#ways()),
			el(
				"div",
				"stack",
				this.#you.element,
				this.#tournaments.element,
				this.#rooms.element,
				invite,
				panel("Learn", el("div", "row", rules, ...this.#lessons()), switches()),
			),
			el("div", "stack", this.#leaders.element, panel("In your terminal", guide)),
		);
		fillPage(this.#layout);

		let { name } = player;
		const draw = () => {
			redraw(guide, player.site, () => terminalGuide(player.site));
			if (name && name !== player.name) this.#refresh();
			name = player.name;
		};
		// The banner says so if the server cannot be reached, and the list is tried again soon.
		const poll = () => Promise.all([this.#rooms.refresh(player), this.#tournaments.refresh(player)]).catch(() => {});
		player.addEventListener("change", draw);
		setInterval(() => player.connection.state === "connected" && !document.hidden && poll(), REFRESH_MS);
		document.addEventListener("visibilitychange", () => {
			// Out of sight, this page gives up its connection.
			if (document.hidden && !player.queue && !this.#layout.ariaBusy) player.rest();
			else if (player.connection.state === "closed") {
				player.connection.dial();
				poll();
				this.#refresh();
			}
		});
		draw();
		poll();
		this.#refresh();
	}

	#refresh() {
		this.#you.refresh(this.#variant).catch(() => {}); // the banner says why, if the server cannot be reached
		this.#leaders.refresh();
	}

	#chosen() {
		prefer({ variant: this.#variant, strength: this.#strength.value });
		this.#refresh();
	}

	/** @param {string} [look] */
	#lessons(look) {
		return TAUGHT.map((variant, index) =>
			button(`Learn ${gameName(variant)}`, () => this.#once(() => learn(this.#player, variant)), {
				class: !index && look,
			}),
		);
	}

	#welcome() {
		const skip = () => {
			prefer({ welcomed: true });
			box.remove();
		};
		const offer = el("p", "", "Learn either game in two minutes by playing it, with a guide and no clock.");
		const box = panel(
			"New here?",
			offer,
			el("div", "row", ...this.#lessons("primary"), button("Skip", skip, { class: "plain" })),
		);
		box.classList.add("welcome");
		return box;
	}

	#ways() {
		const player = this.#player;
		/** @param {string} title @param {string} detail @param {() => Promise<unknown>} act */
		const way = (title, detail, act) =>
			el("button", { type: "button", click: () => this.#once(act) }, el("b", "", title), el("small", "", detail));
		/** @param {RoomOptions} options @param {string} [ending] */
		const create = (options, ending) => enter(player, { type: "create", options }, ending);
		const bot = () => raceBot(player, this.#variant, this.#strength.value);
		const host = async () => askOptions("New room", "Open the room", { variant: this.#variant }, create);
		const practice = { seats: 1, undo: true, retries: true, countdown_s: 0, time_limit_s: 3600 };
		return el(
			"div",
			"ways",
			way("Race a bot", "Start at once", bot),
			way("Invite friends", "Open a room and share its link", host),
			way("Quick match", "Rated, against a stranger", async () => queueUp(player, this.#variant)),
			way("Daily deal", "One try counts", () => enter(player, { type: "play_daily", variant: this.#variant })),
			way("Practise", "Alone, with undo and hints", () => create({ variant: this.#variant, ...practice }, "#go")),
		);
	}

	/** Acts under the name that is typed, and only once for a double click. @param {() => Promise<unknown>} act */
	#once(act) {
		return once(this.#layout, () => this.#player.rename(this.#name.value).then(act));
	}
}
