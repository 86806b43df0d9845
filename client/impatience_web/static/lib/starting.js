/** The ways into a game that more than one page offers. Each ends on the room's page. */

/** @import { RoomView, Strength, Unsent, VariantId } from "wire" */
/** @import { Player } from "./player.js" */

import { goTo } from "./addresses.js";
import { prefer } from "./preferences.js";

/** The games that have a guided game. */
export const TAUGHT = /** @type {const} */ (["munger", "aunt-mary"]);

/** Whether the server has led the player back to a race, in place of the new one that they asked for.
 * @param {RoomView} view */
export const isUnfinished = ({ phase }) => phase === "countdown" || phase === "racing";

/** Asks for a seat and goes to it. With `#go`, the player is ready as soon as the room shows.
 * @param {Player} player @param {Unsent} request @param {string} ending of the room's address */
export async function enter(player, request, ending = "") {
	const { view } = await player.ask(request, "entered");
	const isBack = request.type === "play_daily" && isUnfinished(view);
	goTo(`/r/${view.code}${isBack ? "#back" : ending}`);
}

/** Seats a bot of the chosen strength, or for "ladder" the one on the player's rung.
 * @param {Player} player @param {string} room @param {string} chosen */
export async function addBot(player, room, chosen) {
	// Racing a bot does not wait for the database: while that is down, it is the lowest rung.
	const onRung = () =>
		player.ask({ type: "get_profile" }, "profile").then(
			({ profile }) => profile.next_bot,
			() => "sleepy",
		);
	const strength = /** @type {Strength} */ (chosen === "ladder" ? await onRung() : chosen);
	await player.ask({ type: "add_bot", room, strength }, "done");
}

/** @param {Player} player @param {VariantId} variant @param {string} strength */
export async function raceBot(player, variant, strength) {
	const { view } = await player.ask({ type: "create", options: { variant } }, "entered");
	await addBot(player, view.code, strength);
	goTo(`/r/${view.code}#go`);
}

/** @param {Player} player @param {(typeof TAUGHT)[number]} variant */
export async function learn(player, variant) {
	const { lesson } = await player.ask({ type: "get_lesson", variant }, "lesson");
	prefer({ welcomed: true });
	await enter(player, { type: "practise", variant, seed: lesson.seed, moves: [] }, "#go");
}
