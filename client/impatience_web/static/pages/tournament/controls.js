/** What the viewer can do in a tournament, as an entrant, its organiser or a moderator: just what the server offers. */

/** @import { Placed, RunTournament, TournamentView } from "wire" */
/** @import { Player } from "../../lib/player.js" */

import { action, askForm, once, toast } from "../../lib/banner.js";
import { button, confirmFirst, el, field, form, redraw, write } from "../../lib/dom.js";
import { playRound } from "../../lib/events.js";
import { nameBox } from "../../lib/options.js";
import { nameplate } from "../../lib/words.js";

const TAKEN_DOWN = "It loses its title and is unlisted, and is cancelled unless it is over.";
const REMOVED = "They leave the table, and their runs count for nothing, until you let them back.";
const STOPPED = "Races that are on end as if time were up.";
const CLOSED_EARLY = "Nobody else can race this deal. Races that are on still count, and any next round opens now.";
const NOTE_LENGTH = 500;

export class Controls {
	#player;
	#code;
	#name;
	#text = el("p", { class: "note", role: "status" });
	#own = el("div", "stack");
	#organiser = el("div", "stack");
	parts = [this.#text, this.#own, this.#organiser];

	/** @param {Player} player @param {string} code */
	constructor(player, code) {
		this.#player = player;
		this.#code = code;
		this.#name = nameBox(player);
	}

	/** @param {TournamentView} view */
	draw(view) {
		const { you, removed, round, settings, organiser } = view;
		const { can = [], text = "", room = null, successor = null } = you ?? {};
		write(this.#text, text);
		const [joins, races, returns, leaves] = ["join", "race", "return", "leave"].map((one) => can.includes(one));
		const race = () => playRound(this.#player, this.#code);
		redraw(this.#own, [joins, races, returns, leaves, room, successor], () => [
			joins && this.#entry(races),
			(room || leaves || successor) &&
				el(
					"div",
					"row",
					!joins &&
						(races || returns) &&
						action(returns ? "Back to your race" : "Race now", race, { class: "primary" }),
					successor && el("a", { class: "button", href: `/t/${successor}` }, "Go to the next one"),
					room && el("a", { class: "button primary", href: `/r/${room}` }, "Go to your race"),
					leaves && button("Withdraw", () => this.#withdraw()),
				),
		]);
		redraw(this.#organiser, [can, removed, round, organiser, view.co_organiser], () => {
			const ending = settings.format === "arena" ? "End the arena now" : "End the round now";
			const offers = [
				can.includes("start") && action("Start now", () => this.#run("start"), { class: "primary" }),
				can.includes("pause") && action("Pause", () => this.#run("pause")),
				can.includes("resume") && action("Resume", () => this.#run("resume"), { class: "primary" }),
				can.includes("edit") && action("Edit", () => this.#openForm("askEdit")),
				can.includes("again") && action("Run it again", () => this.#openForm("askAgain")),
				can.includes("close_entries") && action("Close entries", () => this.#run("close_entries")),
				can.includes("open_entries") && action("Open entries", () => this.#run("open_entries")),
				can.includes("appoint") && button("Add a co-organiser", () => this.#appoint()),
				can.includes("dismiss") && action("Drop the co-organiser", () => this.#run("dismiss")),
				can.includes("end_round") &&
					this.#grave(ending, settings.format === "league" ? CLOSED_EARLY : STOPPED, "end_round", { round }),
				can.includes("cancel") && this.#grave("Cancel the tournament", "It cannot be started again.", "cancel"),
				can.includes("take_down") && this.#grave("Take it down", TAKEN_DOWN, "take_down"),
				organiser &&
					!this.#isOrganiser &&
					button("Report this tournament", () => this.#report(view), { class: "plain" }),
			];
			const out = (can.includes("readmit") ? removed : []).map(({ player, name }) => {
				const back = action("Let back", () => this.#run("readmit", { player }), { "aria-label": `Let ${name} back` });
				return el("li", "", nameplate({ player, name, kind: "person" }, "removed"), back);
			});
			return [offers.some(Boolean) && el("div", "row", ...offers), out.length > 0 && el("ul", "seats", ...out)];
		});
	}

	/** @param {Placed} line */
	remover({ player, name }) {
		const ask = () => this.#ask(`Remove ${name}?`, REMOVED, "Remove", "remove", { player });
		return player && button("×", ask, { class: "plain", "aria-label": `Remove ${name}` });
	}

	get #isOrganiser() {
		return this.#player.tournament?.view.you?.organises ?? false;
	}

	/** @param {"askEdit" | "askAgain"} which */
	async #openForm(which) {
		const forms = await import("../../lib/organise.js");
		if (this.#player.tournament) forms[which](this.#player, this.#player.tournament.view);
	}

	#appoint() {
		const others = (this.#player.tournament?.view.standings ?? []).filter(({ player }) => player !== this.#player.id);
		const typed = el("input", { required: true, maxlength: 64, autocomplete: "off", list: "entrants" });
		const names = el("datalist", { id: "entrants" }, ...others.map(({ name }) => el("option", { value: name })));
		const appoint = () => {
			const name = typed.value.trim();
			return this.#run("appoint", { player: others.find((line) => line.name === name)?.player ?? name });
		};
		const about = el("p", "", "They can do all that you can, but add another.");
		askForm("Add a co-organiser", "Add", appoint, about, field("An entrant's name, or a claimed name", typed), names);
	}

	/** Files a report of its organiser, which names it. @param {TournamentView} view */
	#report({ organiser, watch_code, settings }) {
		const words = el("input", { maxlength: NOTE_LENGTH, autocomplete: "off" });
		const send = async () => {
			const text = `Tournament /t/${watch_code}, ${settings.title}. ${words.value}`.slice(0, NOTE_LENGTH);
			await this.#player.ask({ type: "report", player: organiser?.player ?? "", reason: "other", text }, "done");
			toast("Reported. The moderators will see it.");
		};
		askForm("Report this tournament", "Report", send, field("What is wrong (optional)", words));
	}

	/** @param {boolean} races whether entering leads straight to a league's open round */
	#entry(races) {
		const go = el("button", "primary", races ? "Enter and race" : "Enter");
		const enter = async () => {
			await this.#player.rename(this.#name.value);
			if (races) await playRound(this.#player, this.#code);
			else await this.#player.ask({ type: "join_tournament", tournament: this.#code }, "tournament");
		};
		return form("row share", () => once(go, enter), field("Your name", this.#name), go);
	}

	#withdraw() {
		const leave = () =>
			this.#player.ask({ type: "leave_tournament", tournament: this.#code }, "tournament").catch(toast);
		confirmFirst("Withdraw?", "You are called to no more races, and keep any points.", "Stay", "Withdraw", leave);
	}

	/** An action that cannot be taken back.
	 * @param {string} label @param {string} detail @param {RunTournament["action"]} what @param {{round?: number}} [terms] */
	#grave(label, detail, what, terms) {
		return button(label, () => this.#ask(`${label}?`, detail, label, what, terms));
	}

	/** The organiser agrees, and a moderator says why.
	 * @param {string} question @param {string} detail @param {string} yes
	 * @param {RunTournament["action"]} what @param {Pick<RunTournament, "player" | "round">} [terms] */
	#ask(question, detail, yes, what, terms) {
		if (this.#isOrganiser) {
			return confirmFirst(question, detail, "Carry on", yes, () => this.#run(what, terms).catch(toast));
		}
		const why = el("input", { required: true, maxlength: NOTE_LENGTH, autocomplete: "off" });
		const act = () => this.#run(what, { ...terms, why: why.value });
		askForm(question, yes, act, el("p", "", detail), field("Why, for the log", why));
	}

	/** @param {RunTournament["action"]} action @param {Pick<RunTournament, "player" | "round" | "why">} [terms] */
	#run(action, terms) {
		return this.#player.ask({ type: "run_tournament", tournament: this.#code, action, ...terms }, "tournament");
	}
}
