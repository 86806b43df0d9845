/** A room between races: the invite and Ready, and then who has a seat. */

/** @import { MemberView, Named, Unsent, VariantId } from "wire" */
/** @import { Player } from "../../lib/player.js" */
/** @import { Room } from "../../lib/room.js" */
/** @import { People } from "./people.js" */

import { action, toast } from "../../lib/banner.js";
import { button, dropSecondClick, el, field, form, redraw, select, write } from "../../lib/dom.js";
import { nameBox } from "../../lib/options.js";
import { preferences } from "../../lib/preferences.js";
import { shareBox } from "../../lib/share.js";
import { addBot } from "../../lib/starting.js";
import { counted, isSolo, nameplate, ping, STRENGTHS } from "../../lib/words.js";
import { hostButton } from "./host.js";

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
	element = el("section", { class: "panel lobby", "aria-label": "Seats" }, this.#links, this.#actions, this.#seats);

	/** @param {Player} player @param {Room} room @param {People} people
	 * @param {() => void} showRules @param {HTMLElement} deadline */
	constructor(player, room, people, showRules, deadline) {
		this.#people = people;
		this.#showRules = showRules;
		this.#actions.before(this.#note);
		this.#actions.after(deadline);
		this.#player = player;
		this.#room = room;
		this.#name = nameBox(player);
		dropSecondClick(this.element);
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
		this.#seats.hidden = can.includes("wait") || (me !== undefined && isSolo(view));

		redraw(this.#seats, [members, free, host, away, pings_ms, series_winner, can, removed, raced], () => {
			const heading = series_winner ? `${series_winner} takes the series` : raced ? "Next race" : "Seats";
			const rows = members.map((member) => this.#seat(member));
			const barred = can.includes("readmit") ? removed.map((one) => this.#barred(one)) : [];
			const bot = can.includes("add_bot") && el("span", "joined", this.#strength, this.#addBot);
			const empty = free > 0 && el("li", "free", el("i", "", `${counted(free, "seat")} free`), bot);
			return [el("h2", "", heading), el("ul", "seats", ...rows, empty, ...barred)];
		});
		redraw(
			this.#actions,
			[me?.ready, me?.seatless, free > 0, members.length, can, isBarred, no_seat, settings, raced, isSolo(view)],
			() =>
				me
					? this.#forSeated(me, free > 0)
					: [this.#forSpectator(), el("div", "row", button("How to play", this.#showRules))],
		);
		const invite = me && others_can.includes("join") && `${this.#player.site}/r/${code}`;
		redraw(this.#links, [invite, raced], () => [
			invite && !raced && el("h2", "", "Invite friends ", el("span", "room-code", code)),
			invite && shareBox("Invite link", invite),
		]);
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
		const { code: room, result, members } = this.#room.view;
		const toggle = () => this.#send({ type: "ready", room, ready: !ready });
		// After a race, Ready stands with the result.
		const mayReady = can.includes("ready") && !result;
		const look = { class: seatless && "primary" };
		const starts = [
			can.includes("start") &&
				(isSeatFree || seatless) &&
				members.length > 1 &&
				button("Start without waiting", () => this.#send({ type: "start", room }), look),
			can.includes("start_ready") &&
				button("Start with those who are ready", () => this.#send({ type: "start", room, ready_only: true }), look),
		];
		return [
			mayReady &&
				button(ready ? "Not ready" : "Ready", toggle, { id: "ready", class: ready ? "large" : "primary large" }),
			el("div", "row", ...starts, hostButton(this.#player, this.#room), button("How to play", this.#showRules)),
		];
	}
}
