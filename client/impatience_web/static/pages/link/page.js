/** Makes this browser a player from another device, by a link code or a recovery key. */

import { goTo } from "../../lib/addresses.js";
import { once } from "../../lib/banner.js";
import { el, field, fillPage, form } from "../../lib/dom.js";
import { Identity } from "../../lib/identity.js";
import { Player } from "../../lib/player.js";

/** @param {string} code */
async function redeem(code) {
	const player = new Player(Identity.spare(), code);
	while (player.connection.state !== "connected") {
		const { error } = player.connection;
		if (error) {
			player.rest();
			throw error;
		}
		await new Promise((changed) => player.addEventListener("change", changed, { once: true }));
	}
	for (const twin of Identity.all) if (twin.kept.id === player.id && twin.slot !== player.identity.slot) twin.forget();
	player.identity.useAlways();
	goTo(`/player/${player.id}`);
}

export async function open() {
	const value = location.hash.slice(1);
	history.replaceState(history.state, "", "/link");
	const code = el("input", {
		required: true,
		maxlength: 128,
		autocomplete: "off",
		autocapitalize: "characters",
		value,
	});
	const go = el("button", "primary", "Link this browser");
	const { token, name } = Identity.usual.kept;
	const about = "This browser becomes the player whose code this is. Use only a code or a key of your own.";
	fillPage(
		el(
			"section",
			"panel problem",
			el("h1", "", "Bring your player here"),
			el("p", "", about),
			token && el("p", "quiet", `${name ?? "Your present player"} is kept too, and you can switch back.`),
			form("stack", () => once(go, () => redeem(code.value)), field("Link code or recovery key", code), go),
		),
	);
}
