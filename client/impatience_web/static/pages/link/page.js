/** Makes this browser a player from another device, by a link code or a recovery key. */

import { goTo } from "../../lib/addresses.js";
import { once } from "../../lib/banner.js";
import { Refused, WAITING } from "../../lib/connection.js";
import { el, field, fillPage, form, write } from "../../lib/dom.js";
import { Identity } from "../../lib/identity.js";
import { Player, RETRY_MS } from "../../lib/player.js";

/** Signs in by the code, and says in `state` what it is waiting for. @param {string} code @param {Element} state */
async function signIn(code, state) {
	const player = new Player(code);
	const { connection } = player;
	const endsAt = Date.now() + RETRY_MS;
	try {
		while (connection.state !== "connected") {
			if (connection.error && connection.error.code !== "unavailable") throw connection.error;
			if (connection.state === "reconnecting") {
				const reason = connection.error ? WAITING : "The server cannot be reached.";
				if (Date.now() > endsAt) throw new Refused("unavailable", `${reason} Try again in a while.`);
				write(state, `${reason} Trying again…`);
			}
			await new Promise((changed) => player.addEventListener("change", changed, { once: true }));
		}
	} catch (refusal) {
		player.rest();
		throw refusal;
	} finally {
		write(state, "");
	}
	return player;
}

/** @param {string} code @param {Element} state */
async function redeem(code, state) {
	const player = await signIn(code, state);
	player.rest();
	// A player whom the browser has already keeps their slot, which other tabs may be using.
	const twin = Identity.all.find(({ kept, slot }) => kept.id === player.id && slot !== player.identity.slot);
	if (twin) {
		twin.keep(player.identity.kept);
		player.identity.forget();
	}
	for (const identity of Identity.all) identity.keep({ signedOutOf: undefined });
	(twin ?? player.identity).useAlways();
	goTo(`/player/${player.id}`);
}

/** Takes the code out of the address, so that it stays out of the browser's history. */
function codeInAddress() {
	const code = new URLSearchParams(`code=${location.hash.slice(1)}`).get("code") ?? "";
	history.replaceState(history.state, "", "/link");
	return code;
}

export async function open() {
	const code = el("input", {
		required: true,
		maxlength: 128,
		autocomplete: "off",
		autocapitalize: "characters",
		value: codeInAddress(),
	});
	addEventListener("hashchange", () => {
		code.value = codeInAddress();
	});
	const state = el("p", { class: "bad", role: "status" });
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
			form("stack", () => once(go, () => redeem(code.value, state)), field("Link code or recovery key", code), go),
			state,
		),
	);
}
