/** The other people in a room, and what can be done about one: by anyone, and by the host. */

/** @import { FileReport, Named, Unsent } from "wire" */
/** @import { Player } from "../../lib/player.js" */
/** @import { Room } from "../../lib/room.js" */

import { toast } from "../../lib/banner.js";
import { button, confirmFirst, el, menu, redraw } from "../../lib/dom.js";
import { askReport, setBlocked } from "../../lib/protection.js";
import { isPlayer, nameplate } from "../../lib/words.js";

/** @param {Named[]} all @param {Named} who */
const isAmong = (all, who) => all.some(({ player }) => player === who.player);

export class People {
	#player;
	#room;
	#list = el("ul", "seats people");
	element = el("details", "", el("summary", "", "People"), this.#list);

	/** @param {Player} player @param {Room} room */
	constructor(player, room) {
		this.#player = player;
		this.#room = room;
	}

	draw() {
		const { members, race, chat, silenced, removed } = this.#room.view;
		const racers = [...(race?.racers ?? []), ...members].filter(isPlayer);
		const names = new Map([...racers, ...chat, ...silenced, ...removed].map(({ player, name }) => [player, name]));
		const others = [...names].flatMap(([player, name]) =>
			player && player !== this.#player.id ? { player, name } : [],
		);
		this.element.hidden = others.length === 0;
		redraw(this.#list, [others, silenced, removed], () =>
			others.map((who) => {
				const tags = [isAmong(silenced, who) && "muted", isAmong(removed, who) && "removed"];
				return el("li", "", nameplate({ ...who, kind: "person" }, ...tags), this.handle(who, "cheating"));
			}),
		);
	}

	/** The button that opens someone's choices. @param {Named} who @param {FileReport["reason"]} likely */
	handle(who, likely) {
		const attributes = {
			class: "plain handle",
			"aria-label": `Deal with ${who.name}`,
			title: "Report, block and more",
		};
		return who.player !== this.#player.id && button("⋯", () => this.#offer(who, likely), attributes);
	}

	/** @param {Named} who @param {string} detail */
	askRemoval({ player, name }, detail = "They can neither sit nor chat, until you let them back.") {
		const kick = () => this.#send({ type: "kick", room: this.#room.code, player });
		confirmFirst(`Remove ${name}?`, detail, "Keep", "Remove", kick);
	}

	/** @param {Named} who */
	readmit({ player }) {
		return this.#send({ type: "readmit", room: this.#room.code, player });
	}

	/** @param {Unsent} request */
	#send(request) {
		return this.#player.ask(request, "done").catch(toast);
	}

	/** @param {Named} who @param {FileReport["reason"]} likely */
	#offer(who, likely) {
		const { can, code: room, view } = this.#room;
		const [isMuted, isOut, isSeated] = [view.silenced, view.removed, view.members].map((all) => isAmong(all, who));
		const race = view.race && isAmong(view.race.racers, who) ? view.race.id : undefined;
		const mute = () => this.#send({ type: "silence", room, player: who.player, silenced: !isMuted });
		menu(
			who.name,
			["Report", () => askReport(this.#player, [who], likely, race)],
			["Block", () => setBlocked(this.#player, who, true).catch(toast)],
			can.includes("silence") && !isOut && [isMuted ? "Unmute" : "Mute in this room", mute],
			can.includes(isSeated ? "kick" : "kick_spectator") && !isOut && ["Remove", () => this.askRemoval(who)],
			can.includes("readmit") && isOut && ["Let back", () => this.readmit(who)],
		);
	}
}
