/** What the viewer can do in a tournament, as an entrant, its organiser or a moderator: just what the server offers. */

/** @import { Placed, RunTournament, TournamentView } from "wire" */
/** @import { Player } from "../../lib/player.js" */

import { action, askForm, once, toast } from "../../lib/banner.js";
import { button, confirmFirst, el, field, form, redraw, write } from "../../lib/dom.js";
import { nameBox } from "../../lib/options.js";
import { nameplate } from "../../lib/words.js";

const TAKEN_DOWN = "It loses its title and is unlisted, and is cancelled unless it is over.";
const REMOVED = "They leave the table, and their runs count for nothing, until you let them back.";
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
		const { can = [], text = "", room = null } = you ?? {};
		write(this.#text, text);
		redraw(this.#own, [can.includes("join"), can.includes("leave"), room], () => [
			can.includes("join") && this.#entry(),
			(room || can.includes("leave")) &&
				el(
					"div",
					"row",
					room && el("a", { class: "button primary", href: `/r/${room}` }, "Go to your race"),
					can.includes("leave") && button("Withdraw", () => this.#withdraw()),
				),
		]);
		redraw(this.#organiser, [can, removed, round, organiser], () => {
			const ending = settings.format === "arena" ? "End the arena now" : "End the round now";
			const offers = [
				can.includes("start") && action("Start now", () => this.#run("start"), { class: "primary" }),
				can.includes("pause") && action("Pause", () => this.#run("pause")),
				can.includes("resume") && action("Resume", () => this.#run("resume"), { class: "primary" }),
				can.includes("end_round") &&
					this.#grave(ending, "Races that are on end as if time were up.", "end_round", { round }),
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
		return this.#player.tournament?.view.organiser?.player === this.#player.id;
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

	#entry() {
		const go = el("button", "primary", "Enter");
		const enter = async () => {
			await this.#player.rename(this.#name.value);
			await this.#player.ask({ type: "join_tournament", tournament: this.#code }, "tournament");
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
