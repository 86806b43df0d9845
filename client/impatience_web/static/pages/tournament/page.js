/** A tournament's one link: it enters a player, takes them to each race, and shows the rest to everyone. */

/** @import { TournamentView } from "wire" */

import { roomCode } from "../../lib/addresses.js";
import { autoJoin } from "../../lib/autojoin.js";
import { action, showConnection } from "../../lib/banner.js";
import { el, fillPage, panel, redraw, write } from "../../lib/dom.js";
import { Player } from "../../lib/player.js";
import { shareBox, shareText } from "../../lib/share.js";
import { formatOf, localTime, progress, titleOf } from "../../lib/tournaments.js";
import { clock, counted, gameName, nameplate } from "../../lib/words.js";
import { Controls } from "./controls.js";
import { Follower } from "./follower.js";
import { overlay } from "./overlay.js";
import { podium } from "./podium.js";
import { Rounds } from "./rounds.js";
import { bracket, pointsTable } from "./tables.js";

const TICK_MS = 500;
const NAMES = 3;

/** @param {string} typed */
export async function open(typed) {
	const part = new URLSearchParams(location.search).get("overlay");
	document.documentElement.classList.toggle("overlay", part !== null);
	const player = new Player();
	if (part === null) showConnection(player);
	const { view } = await player.insist({ type: "watch_tournament", tournament: roomCode(typed) }, "tournament");
	if (part === null) autoJoin(player);
	const page = part === null && new TournamentPage(player, view);
	const draw = page ? () => page.draw() : overlay(player, part ?? "");
	let frame = 0;
	player.addEventListener("change", () => {
		cancelAnimationFrame(frame);
		frame = requestAnimationFrame(draw);
	});
	setInterval(draw, TICK_MS);
	draw();
}

class TournamentPage {
	#player;
	#controls;
	#follower;
	#rounds;
	#description = el("p");
	#rules = el("div", "stack");
	#heading = el("div", "heading");
	#progress = el("p", { class: "progress", role: "timer" });
	#podium = el("section", { class: "felt podium", "aria-label": "Podium", hidden: true });
	#bracket = el("div");
	#bracketPanel = panel("Bracket", this.#bracket);
	#table = el("div", "stack");
	#heats = el("ul", "seats");
	#heatsPanel = panel("Races", this.#heats);
	#results = el("div", "stack");
	#resultsPanel = panel("Results", this.#results);
	#invite = el("div", "stack");
	#showsEveryone = false;

	/** @param {Player} player @param {TournamentView} view */
	constructor(player, { code, settings }) {
		this.#player = player;
		this.#controls = new Controls(player, code);
		this.#follower = new Follower(player, true);
		this.#rounds = new Rounds(player);
		const part = el(
			"section",
			{ class: "panel", "aria-label": "Your part" },
			this.#description,
			this.#progress,
			...this.#controls.parts,
		);
		const stage = [
			this.#podium,
			part,
			this.#follower.element,
			this.#bracketPanel,
			panel("Table", this.#table),
			this.#rounds.element,
		];
		const [invite, news] = [panel("Invite", this.#invite), [this.#resultsPanel, this.#heatsPanel]];
		const side = [
			...(settings.format === "league" ? [invite, ...news] : [...news, invite]),
			panel("Rules", this.#rules),
		];
		const head = el("header", "room-head", this.#heading);
		fillPage(el("div", "room tournament", head, el("div", "stage", ...stage), el("aside", "side", ...side)));
	}

	draw() {
		const { tournament } = this.#player;
		if (!tournament) return;
		const { view } = tournament;
		const { settings, organiser, co_organiser, entries_closed, entrants, status, heats, share } = view;
		const isOver = status === "finished" || status === "cancelled";
		redraw(this.#heading, [organiser, co_organiser, entries_closed, entrants, status, settings], () => {
			const facts = [
				gameName(settings.variant),
				formatOf(settings),
				`${clock(settings.time_limit_s * 1000)} a race`,
				counted(entrants, "player"),
				entries_closed && !isOver && "Entries closed",
				settings.people_only && "People only",
				settings.weekly && !isOver && "Weekly",
				status === "open" && settings.starts_at_ms !== null && `Starts ${localTime(settings.starts_at_ms)}`,
			];
			const [first, second] = [organiser, co_organiser].flatMap((one) =>
				one ? nameplate({ ...one, kind: "person" }) : [],
			);
			const by = first && el("span", "story", "Run by ", first, second && " and ", second);
			const terms = facts.map((fact) => fact && el("span", "", fact));
			return [el("h1", "", el("bdi", "", titleOf(settings))), el("p", "terms", ...terms, by)];
		});
		redraw(this.#invite, [view.you?.invite, isOver, settings], () => this.#linksOf(view, isOver));
		redraw(this.#rules, view.rules, () => view.rules.map((rule) => el("p", "", rule)));
		this.#description.hidden = !settings.description;
		redraw(this.#description, settings.description, () => [el("bdi", "", settings.description)]);
		write(this.#progress, progress(tournament));
		this.#podium.hidden = status !== "finished" || !view.standings[0]?.place;
		if (!this.#podium.hidden) redraw(this.#podium, view.standings, () => [podium(view)]);
		this.#rounds.draw(view);
		this.#controls.draw(view);
		this.#follower.draw();
		this.#drawTables(view);
		this.#heatsPanel.hidden = heats.length === 0;
		redraw(this.#heats, heats, () =>
			heats.map(({ room, names }) => {
				const more = names.length > NAMES ? ` and ${names.length - NAMES} more` : "";
				const who = el("span", "about", el("bdi", "", names.slice(0, NAMES).join(", ") + more));
				return el("li", "", who, el("a", { class: "button", href: `/r/${room}` }, "Watch"));
			}),
		);
		this.#resultsPanel.hidden = !share || status === "open";
		redraw(this.#results, share, () => this.#resultsOf(view));
	}

	/** @param {TournamentView} view */
	#drawTables(view) {
		const own = view.you?.standing;
		const mayRemove = view.you?.can.includes("remove") ?? false;
		this.#bracketPanel.hidden = view.bracket.length === 0;
		redraw(this.#bracket, [view.bracket, own?.player], () => [bracket(view.bracket, own?.player ?? undefined)]);
		const whole = !this.#showsEveryone;
		const toggle = async () => {
			await this.#player.ask({ type: "watch_tournament", tournament: view.code, whole }, "tournament");
			this.#showsEveryone = whole;
			this.draw();
		};
		redraw(this.#table, [view.standings, own, view.status, view.whole, mayRemove, whole], () => [
			pointsTable(view, (line) => mayRemove && this.#controls.remover(line)),
			!(whole && view.whole) && action(whole ? "Show everyone" : "Show only the top", toggle),
		]);
	}

	/** @param {TournamentView} view @param {boolean} isOver */
	#linksOf({ you, watch_code, settings }, isOver) {
		const link = `${this.#player.site}/t/${watch_code}`;
		const overlays = el(
			"details",
			"",
			el("summary", "", "Overlays for a stream"),
			settings.format === "knockout" && shareBox("The bracket", `${link}?overlay`),
			shareBox("The table", `${link}?overlay=table`),
			settings.format !== "league" && shareBox("The best race", `${link}?overlay=race`),
			settings.format !== "league" && shareBox("The best race, with boards", `${link}?overlay=boards`),
		);
		const invite = you?.invite && !isOver && shareBox("To enter", `${this.#player.site}/t/${you.invite}`);
		const file = `/api/tournament/${you?.invite ?? watch_code}.ics`;
		const calendar = settings.starts_at_ms !== null && !isOver;
		return [
			invite,
			shareBox("To watch only", link),
			calendar && el("a", { class: "button", href: file, download: true }, "Add to a calendar"),
			overlays,
		];
	}

	/** @param {TournamentView} view */
	#resultsOf({ watch_code, share }) {
		if (!share) return [];
		const path = `/t/${watch_code}`;
		const text = share.includes(path) ? share : `${share.trimEnd()}\n${this.#player.site}${path}`;
		const csv = el(
			"a",
			{ class: "button", href: `/api/tournament/${watch_code}.csv`, download: true },
			"Download as CSV",
		);
		return [shareText("Text to paste", text), csv];
	}
}
