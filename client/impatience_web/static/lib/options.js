/** The forms that say who is racing and how. */

/** @import { RoomOptions, Settings } from "wire" */
/** @import { Player } from "./player.js" */

import { askForm, toast } from "./banner.js";
import { el, field, numberBox, select } from "./dom.js";
import { chosenName, GAMES, GRADES, WATCHING } from "./words.js";

const SWITCHES = /** @type {const} */ ([
	["public", "List the room publicly"],
	["undo", "Allow undo"],
	["retries", "Allow starting the deal again"],
	["alternate", "Alternate between the game and its partner"],
	["locked", "Let nobody else join"],
	["muted", "Mute the chat"],
]);
const COMMON_SWITCHES = 3;

/** A box for the player's name, which is kept as soon as it is typed. @param {Player} player */
export function nameBox(player) {
	/** @type {HTMLInputElement} */
	const box = el("input", {
		maxlength: 24,
		autocomplete: "nickname",
		change: () => player.rename(box.value).catch(toast),
	});
	// Unless something else has been typed it follows the player, whom another tab may have renamed.
	const follow = () => {
		const name = player.name || (player.identity.kept.name ?? "");
		const shown = chosenName(name);
		const isUntouched = box.value === box.defaultValue;
		Object.assign(box, { defaultValue: shown, placeholder: name, readOnly: player.claimed });
		if (isUntouched || player.claimed) box.value = shown;
	};
	player.addEventListener("change", follow);
	follow();
	return box;
}

/**
 * Asks for a room's options, each in a control of its name.
 * @param {string} heading @param {string} verb @param {Partial<Settings>} now
 * @param {(changes: RoomOptions) => Promise<unknown>} apply @param {boolean} hasScore
 */
export function askOptions(heading, verb, now, apply, hasScore = false) {
	const variant = select(GAMES, now.variant ?? "", { name: "variant" });
	const grade = select(GRADES, now.grade ?? "easy", { name: "grade" });
	const watching = select(WATCHING, now.watching ?? "delayed", { name: "watching" });
	const seats = numberBox("seats", now.seats ?? 2, 1, 32);
	const minutes = numberBox("time_limit_s", (now.time_limit_s ?? 600) / 60, 0.01, 60, "any");
	const firstTo = numberBox("first_to", now.first_to ?? 0, 0, 99);
	const countdown = numberBox("countdown_s", now.countdown_s ?? 3, 0, 60, "any");
	const grace = numberBox("grace_s", now.grace_s ?? 180, 0, 3600, "any");
	const seed = el("input", { name: "seed", maxlength: 64, autocomplete: "off" });
	const deal = el("input", { name: "deal", type: "number", min: 1 });
	const keepsDeal = el("input", { type: "checkbox", checked: true });
	const switches = SWITCHES.map(([name]) => el("input", { type: "checkbox", name, checked: now[name] }));
	const warning = el("p", { class: "bad", role: "alert" });
	firstTo.addEventListener("input", () => {
		const wipes = hasScore && firstTo.valueAsNumber !== now.first_to;
		warning.textContent = wipes ? "Changing “First to” wipes the score." : "";
	});

	function submit() {
		const chosen = {
			variant: variant.value,
			grade: grade.value,
			watching: watching.value,
			...Object.fromEntries([seats, firstTo, countdown, grace].map((box) => [box.name, box.valueAsNumber])),
			time_limit_s: minutes.valueAsNumber * 60,
			seed: seed.value.trim() || (keepsDeal.checked ? undefined : null),
			deal: deal.value ? deal.valueAsNumber : undefined,
			...Object.fromEntries(switches.map((box) => [box.name, box.checked])),
		};
		return apply(/** @type {RoomOptions} */ (chosen));
	}

	const fields = [
		field("Game", variant),
		field("Deal", grade),
		field("Seats", seats),
		field("Minutes allowed", minutes),
		field("Spectators see", watching),
		field("First to (0: no series)", firstTo),
	];
	const ticks = SWITCHES.map(([, label], index) => el("label", "tick", switches[index], label));
	const rarer = [
		field("Countdown, in seconds", countdown),
		field("Seconds left once someone wins", grace),
		field("Next deal by seed", seed),
		field("Or by number", deal),
	];
	const more = el(
		"details",
		"",
		el("summary", "", "More options"),
		el("div", "pairs", ...rarer),
		now.known_deal && el("label", "tick", keepsDeal, "Keep the deal that was chosen"),
		...ticks.splice(COMMON_SWITCHES),
	);
	askForm(heading, verb, submit, el("div", "pairs", ...fields), ...ticks, more, warning);
}
