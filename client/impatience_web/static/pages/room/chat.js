/** A room's chat. */

/** @import { Player } from "../../lib/player.js" */
/** @import { Room } from "../../lib/room.js" */
/** @import { People } from "./people.js" */

import { toast } from "../../lib/banner.js";
import { el, form, panel, write } from "../../lib/dom.js";
import { hasOnePlayer } from "../../lib/words.js";

export class Chat {
	#room;
	#people;
	#log = el("div", { class: "log", role: "log", tabindex: 0, "aria-label": "Messages" });
	#box = el("input", { maxlength: 240, autocomplete: "off", "aria-label": "Message", placeholder: "Say something" });
	#form;
	#cut = el("small", "quiet", "Earlier lines are not kept.");
	#note = el("small", { class: "quiet", role: "status" });
	/** @type {Map<string, HTMLElement>} */
	#lines = new Map();

	/** @param {Player} player @param {Room} room @param {People} people */
	constructor(player, room, people) {
		this.#people = people;
		this.#room = room;
		const say = () => {
			const text = this.#box.value.trim();
			this.#box.value = "";
			this.#box.focus();
			if (!text) return;
			player.ask({ type: "say", room: room.code, text }, "done").catch((refusal) => {
				this.#box.value ||= text;
				toast(refusal);
			});
		};
		this.#box.addEventListener("keydown", (event) => event.key === "Escape" && this.#box.blur());
		this.#form = form("row share", say, this.#box, el("button", "", "Send"));
		this.element = panel(
			"Chat",
			this.#cut,
			this.#log,
			this.#note,
			this.#form,
			el("small", "typing", "Keys go to the chat. Esc gives them back to the cards."),
		);
	}

	draw() {
		const { chat, chat_held, chat_is_cut, settings, mode, spectators } = this.#room.view;
		const log = this.#log;
		const { can, isSilenced } = this.#room;
		this.#form.hidden = isSilenced || !can.includes("say");
		const muted = isSilenced ? "The host has muted you." : settings.muted && "The host has muted the chat.";
		const note = [muted, !this.#form.hidden && chat_held].filter(Boolean).join(" ");
		write(this.#note, note);
		this.#note.hidden = !note;
		this.#cut.hidden = !chat_is_cut;
		const isAlone = mode !== "friendly" && hasOnePlayer(this.#room.view) && spectators === 0;
		this.element.hidden = chat.length === 0 && (isAlone || (this.#form.hidden && !muted));
		// Lines that are there stay there, so that a screen reader says only the new ones.
		const earlier = this.#lines;
		const keys = chat.map((line) => JSON.stringify(line));
		if (new Set(keys).size === earlier.size && keys.every((key) => earlier.has(key))) return;
		const following = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
		this.#lines = new Map();
		for (const [index, { name, text, aside, player }] of chat.entries()) {
			const known = earlier.get(keys[index]);
			const who = el("bdi", "who", name);
			const author = player ? el("a", { href: `/player/${player}`, target: "_blank" }, who) : who;
			const handle = player && this.#people.handle({ player, name }, "chat");
			this.#lines.set(keys[index], known ?? el("p", aside ? "aside" : "", author, " ", el("bdi", "", text), handle));
		}
		for (const [key, line] of earlier) if (!this.#lines.has(key)) line.remove();
		for (const [index, line] of [...this.#lines.values()].entries()) {
			if (log.children[index] !== line) log.insertBefore(line, log.children[index] ?? null);
		}
		if (following) log.scrollTop = log.scrollHeight;
	}
}
