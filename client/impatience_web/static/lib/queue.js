/** Waiting for a quick match. */

/** @import { VariantId } from "wire" */
/** @import { Player } from "./player.js" */

import { goTo } from "./addresses.js";
import { toast } from "./banner.js";
import { call } from "./calling.js";
import { button, dialog, el, redraw, write } from "./dom.js";
import { preferences } from "./preferences.js";
import { enter, isUnfinished, raceBot } from "./starting.js";
import { clock, fineClock, gameName } from "./words.js";

const CHIME_MS = 700; // leaving the page would cut the call short
const WAIT_S = 10; // for a live rival

/** With `why`, the player is queued unasked. `cancelled` is called if the wait ends with no race.
 * @param {Player} player @param {VariantId} variant @param {{why?: string, cancelled?: () => void}} options */
export function queueUp(player, variant, { why, cancelled } = {}) {
	const since = performance.now();
	const [waited, offers] = [el("p", "waited", clock(0)), el("div", { class: "stack", role: "status" })];
	const about = el("p", "", `Looking for a rival of about your strength at ${gameName(variant)}.`);
	const cancel = button("Cancel", () => box.close());
	const now = button("Race now", () => queue(0), { class: "primary" });
	const choices = el("div", "row end", cancel, now);
	const box = dialog("Quick match", why && el("p", "note", why), about, waited, offers, choices);
	offers.append(el("p", "quiet", `If nobody comes in ${WAIT_S} s, you have a recorded match, which is rated too.`));
	let isGoingOn = false;
	box.classList.add("lasting");
	const ticker = setInterval(() => write(waited, clock(performance.now() - since)), 250);

	/** @param {string} label @param {() => Promise<unknown>} act */
	const instead = (label, act) =>
		button(label, () => {
			isGoingOn = true;
			box.close();
			act().catch(toast);
		});

	/** @param {string} room */
	async function join(room) {
		player.removeEventListener("change", follow);
		choices.hidden = offers.hidden = true;
		const { view } = await player.ask({ type: "join", room }, "entered");
		if (isUnfinished(view)) return goTo(`/r/${view.code}#back`);
		write(about, "A match is found.");
		call("Match found");
		if (document.hidden) await new Promise((resume) => setTimeout(resume, CHIME_MS));
		goTo(`/r/${view.code}`);
	}

	/** @param {unknown} refusal */
	function giveUp(refusal) {
		isGoingOn = true; // so that the page stays, to say why
		box.close();
		toast(refusal);
	}

	/** @param {number} wait_s */
	function queue(wait_s) {
		if (player.queue) player.queue.wait_s = wait_s;
		player.ask({ type: "queue", variant, wait_s }, "done").catch(giveUp);
	}

	function follow() {
		const { matched, offer, isLost } = player.queue ?? {};
		if (isLost) box.close();
		else if (matched) join(matched).catch(giveUp);
		else if (offer) {
			const { ghost_race: race, ghost_seat: seat, ghost_name, ghost_ms } = offer;
			const bot = () => raceBot(player, variant, preferences.strength);
			const trial = () => enter(player, { type: "time_trial", variant }, "#go");
			const run = ghost_name && ghost_ms ? `Race the ghost of ${ghost_name}, ${fineClock(ghost_ms)}` : "Race a ghost";
			const ghost = race && instead(run, () => enter(player, { type: "race_ghost", race, seat }, "#go"));
			now.hidden = true;
			redraw(offers, offer, () => [
				el(
					"p",
					"",
					`${offer.why ?? "Nobody has come yet."} Keep waiting, or have a time trial or an unrated race now.`,
				),
				el("div", "row", instead("Time trial", trial), instead("Race a bot", bot), ghost),
			]);
		}
	}

	box.addEventListener("close", () => {
		clearInterval(ticker);
		player.removeEventListener("change", follow);
		if (!player.queue?.matched && !player.queue?.isLost) player.ask({ type: "unqueue" }, "done").catch(toast);
		player.queue = null;
		if (!isGoingOn) cancelled?.();
	});
	player.addEventListener("change", follow);
	player.queue = { variant, wait_s: WAIT_S };
	queue(WAIT_S);
}
