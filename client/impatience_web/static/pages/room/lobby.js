/** A room between races: who has a seat, who is ready, the invite, and what the host can do. */

/** @import { MemberView, Named, Unsent, VariantId } from "wire" */
/** @import { Player } from "../../lib/player.js" */
/** @import { Room } from "../../lib/room.js" */
/** @import { People } from "./people.js" */

import { action, toast } from "../../lib/banner.js";
import { button, el, field, form, redraw, select, write } from "../../lib/dom.js";
import { askOptions, nameBox } from "../../lib/options.js";
import { preferences } from "../../lib/preferences.js";
import { shareBox } from "../../lib/share.js";
import { addBot } from "../../lib/starting.js";
import { counted, nameplate, ping, STRENGTHS } from "../../lib/words.js";

/** The first click of two moves the buttons, so the second would press another. @param {MouseEvent} event */
function dropSecondClick(event) {
	if (event.detail < 2 || !(event.target instanceof HTMLButtonElement)) return;
	event.stopPropagation();
	event.preventDefault();
}

export class Lobby {
	#player;
	#room;
	#people;
	#seats = el("div", "seating");
	#actions = el("div", "stack");
	#links = el("div", "stack");
	#note = el("p", { class: "note", role: "status" });
	#name;
	#showRules;
	#strength = select(STRENGTHS, preferences.strength, { "aria-label": "The bot's strength" });
	// One button for good, since a new one would not know that this one has just been pressed.
	#addBot = action("Add a bot", () => addBot(this.#player, this.#room.code, this.#strength.value));
	element = el("section", { class: "panel lobby", "aria-label": "Seats" }, this.#seats, this.#actions, this.#links);

	/** @param {Player} player @param {Room} room @param {People} people
	 * @param {() => void} showRules @param {HTMLElement} deadline */
	constructor(player, room, people, showRules, deadline) {
		this.#people = people;
		this.#showRules = showRules;
		this.#actions.before(this.#note, deadline);
		this.#player = player;
		this.#room = room;
		this.#name = nameBox(player);
		this.element.addEventListener("click", dropSecondClick, { capture: true });
		const { daily, variant } = room.view.settings;
		if (daily && room.seated) this.#showAttempt(/** @type {VariantId} */ (variant)).catch(toast);
	}

	draw() {
		const { can, member: me, isBarred, view } = this.#room;
		const { members, settings, host, away, pings_ms, result, series_winner, removed, no_seat, code, others_can } = view;
		const free = Math.max(0, settings.seats - members.filter((member) => !member.seatless).length);
		const raced = result !== null;
		write(this.#note, [view.note, me?.why_unready].filter(Boolean).join(" "));
		this.element.classList.toggle("again", raced);
		this.#seats.hidden = can.includes("wait");

		redraw(this.#seats, [members, free, host, away, pings_ms, series_winner, can, removed, raced], () => {
			const heading = series_winner ? `${series_winner} takes the series` : raced ? "Next race" : "Seats";
			const rows = members.map((member) => this.#seat(member));
			const barred = can.includes("readmit") ? removed.map((one) => this.#barred(one)) : [];
			return [
				el("h2", "", heading),
				el("ul", "seats", ...rows, free > 0 && el("li", "free", `${counted(free, "seat")} free`), ...barred),
			];
		});
		redraw(this.#actions, [me?.ready, me?.seatless, free > 0, can, isBarred, no_seat, settings, raced], () =>
			me
				? this.#forSeated(me, free > 0)
				: [this.#forSpectator(), el("div", "row", button("How to play", this.#showRules))],
		);
		const invite = others_can.includes("join") && `${this.#player.site}/r/${code}`;
		redraw(this.#links, invite, () => [invite && shareBox("Invite link", invite)]);
		this.#links.hidden = !invite;
	}

	/** Says before the start if an earlier attempt at the day's deal stands. @param {VariantId} variant */
	async #showAttempt(variant) {
		const { table } = await this.#player.insist({ type: "get_daily", variant }, "daily");
		if (table.own && table.standing) this.#actions.before(el("p", "note attempt", table.standing));
	}

	/** @param {Unsent} request */
	#send(request) {
		return this.#player.ask(request, "done").catch(toast);
	}

	/** @param {MemberView} member */
	#seat(member) {
		const { host, away, pings_ms } = this.#room.view;
		const { player, name, ready, wins, seatless } = member;
		const isMe = player === this.#player.id;
		const kick = () => this.#people.askRemoval(member, member.kind === "bot" ? "Its seat becomes free." : undefined);
		return el(
			"li",
			"",
			nameplate(
				member,
				isMe && "you",
				player === host && "host",
				away.includes(player) ? "away" : ping(pings_ms[player]),
			),
			wins > 0 && el("span", "quiet", counted(wins, "win")),
			el("span", ready && !seatless ? "good" : "quiet", seatless ? "Not racing" : ready ? "✓ Ready" : "Not ready"),
			this.#room.can.includes("kick") && !isMe && button("×", kick, { class: "plain", "aria-label": `Remove ${name}` }),
		);
	}

	/** @param {Named} removed */
	#barred({ player, name }) {
		const readmit = () => this.#people.readmit({ player, name });
		const back = action("Let back", readmit, { "aria-label": `Let ${name} back` });
		return el("li", "", nameplate({ name, kind: "person" }, "removed"), back);
	}

	#forSpectator() {
		const { can, isBarred, view } = this.#room;
		const why = isBarred ? "The host has removed you from this room. You can still watch." : view.no_seat;
		const wait = can.includes("wait");
		if (!can.includes("join") && !wait) return el("p", "quiet", why ?? "You are watching.");
		const sit = async () => {
			await this.#player.rename(this.#name.value);
			await this.#player.ask({ type: "join", room: this.#room.code, wait }, "entered");
			this.draw();
			document.getElementById("ready")?.focus();
		};
		const controls = [
			field("Your name", this.#name),
			el("button", "primary", wait ? "Join the next race" : "Take a seat"),
		];
		return form("row share", () => sit().catch(toast), ...controls);
	}

	/** @param {MemberView} me @param {boolean} isSeatFree */
	#forSeated({ ready, can, seatless }, isSeatFree) {
		const { code: room, settings, result } = this.#room.view;
		const label = ready ? "Not ready" : result ? "Rematch" : "Ready";
		const toggle = () => this.#send({ type: "ready", room, ready: !ready });
		const configure = () =>
			askOptions(
				"Room options",
				"Save",
				settings,
				(options) => this.#player.ask({ type: "configure", room, options }, "done"),
				this.#room.view.members.some((member) => member.wins > 0),
			);
		const hosting = [
			can.includes("add_bot") && el("span", "joined", this.#strength, this.#addBot),
			can.includes("start") &&
				(isSeatFree || seatless) &&
				button("Start without waiting", () => this.#send({ type: "start", room })),
			can.includes("start_ready") &&
				button("Start with those who are ready", () => this.#send({ type: "start", room, ready_only: true })),
			can.includes("sit") &&
				button(seatless ? "Take a seat" : "Host without racing", () =>
					this.#send({ type: "sit", room, seated: seatless }),
				),
		];
		return [
			el(
				"div",
				"row",
				can.includes("ready") && button(label, toggle, { id: "ready", class: ready ? "large" : "primary large" }),
				button("How to play", this.#showRules),
				can.includes("configure") && button("Options", configure),
			),
			hosting.some(Boolean) && el("div", "row", ...hosting),
		];
	}
}
