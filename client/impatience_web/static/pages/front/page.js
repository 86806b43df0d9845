/** The front page: one obvious way into a race, the others, and what is happening now. */

/** @import { News, RoomOptions } from "wire" */

import { goTo } from "../../lib/addresses.js";
import { autoJoin } from "../../lib/autojoin.js";
import { once, showConnection } from "../../lib/banner.js";
import { button, el, field, fill, fillPage, form, panel, redraw } from "../../lib/dom.js";
import { challenge, myEvents } from "../../lib/events.js";
import { chosenGame, gameChooser } from "../../lib/games.js";
import { bestFirst, countsLine, followNews, listOf, resultRow, roomRow, tournamentRow } from "../../lib/listings.js";
import { askOptions } from "../../lib/options.js";
import { Player } from "../../lib/player.js";
import { prefer, preferences } from "../../lib/preferences.js";
import { queueUp } from "../../lib/queue.js";
import { enter, learn, raceBot, TAUGHT } from "../../lib/starting.js";
import { gameName } from "../../lib/words.js";
import { You } from "./you.js";

const PITCH = "Everyone gets the same deal at the same instant. The first to send every card home wins.";
const PRACTICE = { seats: 1, undo: true, retries: true, countdown_s: 0, time_limit_s: 3600 };
const [ROOMS_SHOWN, EVENTS_SHOWN, RESULTS_SHOWN] = [3, 2, 4];

export async function open() {
	const player = new Player();
	showConnection(player);
	autoJoin(player);
	new FrontPage(player).open();
}

/** Each way into a race. A newcomer's first is the bot, and anyone else's the quick match.
 * @param {Player} player @returns {[title: string, detail: string, act: () => Promise<unknown>][]} */
function waysIn(player) {
	/** @param {RoomOptions} options @param {string} [ending] */
	const create = (options, ending) => enter(player, { type: "create", options }, ending);
	/** @type {ReturnType<typeof waysIn>} */
	const races = [
		["Race a bot", "Starts at once, with no sign-up", () => raceBot(player, chosenGame(), preferences.strength)],
		["Quick match", "Rated, against another player", async () => queueUp(player, chosenGame())],
	];
	return [
		...(preferences.welcomed ? races.toReversed() : races),
		["Daily deal", "One try counts, each day", () => enter(player, { type: "play_daily", variant: chosenGame() })],
		[
			"Invite friends",
			"Open a room and share its link",
			async () => askOptions("New room", "Open the room", { variant: chosenGame() }, create),
		],
		["Challenge friends", "One deal, raced when they like", () => challenge(player, chosenGame())],
		["Time trial", "Alone, and it counts", () => enter(player, { type: "time_trial", variant: chosenGame() }, "#go")],
		["Puzzles", "Your own mistakes first", async () => goTo(`/puzzle/${chosenGame()}`)],
		["Practise", "Alone, with undo and hints", () => create({ variant: chosenGame(), ...PRACTICE }, "#go")],
	];
}

function codePanel() {
	const code = el("input", {
		required: true,
		autocomplete: "off",
		autocapitalize: "characters",
		placeholder: "K7M4XA",
	});
	const follow = () => goTo(`/join?${new URLSearchParams({ invite: code.value })}`);
	return panel("Have a code?", form("row share", follow, field("Code or link", code), el("button", "", "Open")));
}

class FrontPage {
	#player;
	#you;
	#layout = el("div", "columns front");
	#counts = el("div");
	#happening = el("div");

	/** @param {Player} player */
	constructor(player) {
		this.#player = player;
		this.#you = new You(player, (act) => this.#once(act));
	}

	open() {
		const player = this.#player;
		const [first, ...others] = waysIn(player).map(([title, detail, act]) =>
			el("button", { type: "button", click: () => this.#once(act) }, el("b", "", title), el("small", "", detail)),
		);
		first.className = "go";
		const words = [el("h1", "", "Solitaire, raced."), !preferences.welcomed && el("p", "", PITCH)];
		const games = gameChooser(() => this.#you.draw());
		const board = el("section", { class: "felt showcase", "aria-label": "A board in play" });
		const rules = async () => (await import("../../lib/rules.js")).showRules(chosenGame());
		const more = el(
			"div",
			"row more-of",
			el("a", { href: "/watch" }, "All rooms"),
			el("a", { href: "/events" }, "All events"),
		);
		// While a race in one of them is due, the player's events lead the page.
		/** @type {HTMLElement} */
		const events = myEvents(player, EVENTS_SHOWN, (isDue) => {
			events.classList.toggle("due", isDue);
			(isDue ? this.#you.waiting : this.#you.element).before(events);
		});
		const now = el("header", "page-head", el("h2", "", "Happening now"), this.#counts);
		fill(
			this.#layout,
			this.#you.waiting,
			el("section", { class: "felt hero", "aria-label": "Play" }, ...words, games, first),
			!preferences.welcomed && this.#welcome(),
			el("div", "ways", ...others),
			board,
			el("section", { class: "panel", "aria-label": "Happening now" }, now, this.#happening, more),
			el(
				"div",
				"stack",
				events,
				this.#you.element,
				codePanel(),
				panel("Learn", el("div", "row", button("How to play", rules), ...this.#lessons())),
			),
		);
		fillPage(this.#layout);
		followNews(player, (news) => this.#drawNews(news));
		import("../../lib/showcase.js").then(({ showcase }) => showcase(player, board)).catch(() => board.remove());
	}

	/** @param {News} news */
	#drawNews({ counts, rooms, tournaments, results }) {
		fill(this.#counts, countsLine(counts));
		redraw(this.#happening, [rooms, tournaments, results], () => {
			const rows = [
				...bestFirst(rooms).slice(0, ROOMS_SHOWN).map(roomRow),
				...tournaments.slice(0, EVENTS_SHOWN).map(tournamentRow),
				...results.slice(0, RESULTS_SHOWN).map(resultRow),
			];
			return [listOf(rows, "No public room is open. A quick match always finds a race.")];
		});
	}

	#lessons() {
		return TAUGHT.map((variant) =>
			button(`Learn ${gameName(variant)}`, () => this.#once(() => learn(this.#player, variant))),
		);
	}

	#welcome() {
		const skip = () => {
			prefer({ welcomed: true });
			box.remove();
		};
		const offer = el("p", "quiet", "Learn in two minutes, with a guide and no clock.");
		const box = panel(
			"New here?",
			offer,
			el("div", "row", ...this.#lessons(), button("Skip", skip, { class: "plain" })),
		);
		box.classList.add("welcome");
		this.#you.hasRaced.then(skip);
		return box;
	}

	/** Acts under the name that is typed, and only once for a double click. @param {() => Promise<unknown>} act */
	#once(act) {
		return once(this.#layout, () => this.#player.rename(this.#you.name.value).then(act));
	}
}
