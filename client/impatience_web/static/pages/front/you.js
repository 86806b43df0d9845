/** Who the visitor is, how they have done, and the way back to a race or a room that they left. */

/** @import { VariantId } from "wire" */
/** @import { Player } from "../../lib/player.js" */

import { el, fill } from "../../lib/dom.js";
import { raceRow } from "../../lib/history.js";
import { counted, gameName } from "../../lib/words.js";

const RACES_SHOWN = 3;

export class You {
	element = el("section", { class: "panel", "aria-label": "You", hidden: true });
	resume = el("div", "resume");
	#moderation = el("a", { href: "/moderate", hidden: true }, "Moderation");
	#player;

	/** @param {Player} player */
	constructor(player) {
		this.#player = player;
		player.addEventListener("change", () => this.#moderation.toggleAttribute("hidden", !player.moderator));
	}

	/** @param {VariantId} variant */
	async refresh(variant) {
		const { player, records, recent, streak, racing, rung } = (await this.#player.insist({ type: "get_profile" }, "profile"))
			.profile;
		const { rating, provisional } = records.find((record) => record.variant === variant) ?? {};
		const rated = rating ? `Rated ${rating}${provisional ? "?" : ""}` : "Not rated yet";
		const facts = `${rated} at ${gameName(variant)}. Rung ${rung} of the bot ladder.${streak ? ` Daily streak: ${counted(streak, "day")}.` : ""}`;
		const page = el("a", { href: `/player/${player.id}` }, "Your races, name and devices");
		this.element.hidden = false;
		fill(
			this.element,
			el("h2", "", "You are ", el("bdi", "", player.name)),
			el("p", "quiet", facts),
			recent.length > 0 && el("ul", "races", ...recent.slice(0, RACES_SHOWN).map(raceRow)),
			el(
				"div",
				"row",
				page,
				this.#moderation,
				recent.length === 0 && el("a", { href: "/link" }, "Played on another device?"),
			),
		);
		const room = racing ?? (await this.#openRoom());
		const [look, label] = racing ? ["button primary large", "Back to your race"] : ["button", `Back to room ${room}`];
		fill(this.resume, room && el("a", { class: look, href: `/r/${room}` }, label));
	}

	/** The last room that the player sat in and did not leave, unless it has closed. */
	async #openRoom() {
		const { identity } = this.#player;
		const { room } = identity.kept;
		if (room && (await fetch(`/r/${room}`, { method: "HEAD" })).status === 404) identity.keep({ room: undefined });
		return identity.kept.room;
	}
}
