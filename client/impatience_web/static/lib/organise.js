/** The form for a tournament's options: to make one, edit it or run it again. */

/** @import { TournamentOptions, TournamentSettings, TournamentView } from "wire" */
/** @import { Player } from "./player.js" */

import { goTo } from "./addresses.js";
import { askForm } from "./banner.js";
import { el, field, numberBox, select } from "./dom.js";
import { GAMES, GRADES, WATCHING } from "./words.js";

const FORMATS = {
	rounds: "Rounds: all race each deal",
	knockout: "Knockout: head to head",
	arena: "Arena: race after race",
	league: "League: race when you like",
};
const DAY_S = 86_400;
const SWITCHES = /** @type {const} */ ([
	["public", "List it publicly"],
	["weekly", "Repeat it weekly"],
	["people_only", "Admit people only, and no programs"],
]);

/** @param {Player} player @param {string} game */
export function askTournament(player, game) {
	askSettings("New tournament", "Open the tournament", { variant: game }, (options) => create(player, options));
}

/** @param {Player} player @param {TournamentView} view */
export function askAgain(player, { code, settings }) {
	const now = { ...settings, starts_at_ms: null, weekly: false };
	askSettings("Run it again", "Open the tournament", now, (options) => create(player, options, code));
}

/** @param {Player} player @param {TournamentView} view */
export function askEdit(player, { code, settings, status }) {
	/** @param {Partial<TournamentOptions>} changes */
	const edit = (changes) => {
		const options = /** @type {TournamentOptions} */ (changes);
		return player.ask({ type: "edit_tournament", tournament: code, options }, "tournament");
	};
	if (status === "open") return askSettings("Edit the tournament", "Save", settings, edit);
	const { title, description, fields } = wording(settings);
	askForm("Edit the tournament", "Save", () => edit({ title: title.value, description: description.value }), ...fields);
}

/** @param {Player} player @param {TournamentOptions} options @param {string} [again] */
async function create(player, options, again) {
	const { view } = await player.ask({ type: "create_tournament", options, again }, "tournament");
	await goTo(`/t/${view.code}`);
}

/** @param {Partial<TournamentSettings>} now */
function wording(now) {
	const title = el("input", { name: "title", maxlength: 60, autocomplete: "off", value: now.title });
	const description = el("textarea", { name: "description", maxlength: 500, rows: 2 }, now.description);
	return { title, description, fields: [field("Title", title), field("Description", description)] };
}

/** As a datetime-local box holds it. @param {number} atMs */
const onTheClock = (atMs) => new Date(atMs - new Date(atMs).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

/** Each option is in a control of its name.
 * @param {string} heading @param {string} verb @param {Partial<TournamentSettings>} now
 * @param {(options: TournamentOptions) => Promise<unknown>} apply */
function askSettings(heading, verb, now, apply) {
	const { title, description, fields: words } = wording(now);
	const format = select(FORMATS, now.format ?? "rounds", { name: "format", change: () => fit() });
	const variant = select(GAMES, now.variant ?? "", { name: "variant" });
	const grade = select(GRADES, now.grade ?? "easy", { name: "grade" });
	const watching = select(WATCHING, now.watching ?? "delayed", { name: "watching" });
	const bestOf = select({ 1: "1", 3: "3", 5: "5", 7: "7", 9: "9" }, String(now.best_of ?? 1), { name: "best_of" });
	const [rounds, cut] = [numberBox("rounds", now.rounds ?? 3, 1, 20), numberBox("cut", now.cut ?? 0, 0, 1000)];
	const days = numberBox("round_s", (now.round_s ?? 7 * DAY_S) / DAY_S, 0.0001, 31, "any");
	const best = numberBox("best_rounds", now.best_rounds ?? 0, 0, 52);
	const minutes = numberBox("minutes", now.minutes ?? 30, 0.01, 360, "any");
	const limit = numberBox("time_limit_s", (now.time_limit_s ?? 600) / 60, 0.01, 60, "any");
	const ready = numberBox("ready_s", now.ready_s ?? 30, 1, 300, "any");
	const countdown = numberBox("countdown_s", now.countdown_s ?? 5, 0, 60, "any");
	const pause = numberBox("break_s", now.break_s ?? 20, 0, 3600, "any");
	const startsAt = now.starts_at_ms ? onTheClock(now.starts_at_ms) : "";
	const start = el("input", { name: "starts_at_ms", type: "datetime-local", value: startsAt });
	const startField = field("", start);
	const ownZone = now.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
	const zones = [ownZone, ...Intl.supportedValuesOf("timeZone")].map((name) => [name, name]);
	const zone = select(Object.fromEntries(zones), ownZone, { name: "time_zone" });
	const switches = SWITCHES.map(([name]) => el("input", { type: "checkbox", name, checked: now[name] }));
	const called = ["rounds", "knockout", "arena"];
	/** @type {[label: string, box: HTMLInputElement | HTMLSelectElement, formats: string[]][]} */
	const particular = [
		["Rounds", rounds, ["rounds", "league"]],
		["Places cut after each", cut, ["rounds"]],
		["Best of", bestOf, ["knockout"]],
		["Minutes in all", minutes, ["arena"]],
		["Days that each is open", days, ["league"]],
		["Best rounds that count (0: all)", best, ["league"]],
		["Spectators see", watching, called],
		["Seconds to say ready", ready, called],
		["Break, in seconds", pause, called],
	];
	const fields = particular.map(([label, box]) => field(label, box));
	const rarer = fields.slice(particular.findIndex(([, box]) => box === watching));

	function fit() {
		const isLeague = format.value === "league";
		particular.forEach(([, box, formats], index) => {
			fields[index].hidden = box.disabled = !formats.includes(format.value);
		});
		rounds.max = isLeague ? "52" : "20";
		startField.firstChild?.replaceWith(
			el("span", "", `Starts, by your clock (empty: ${isLeague ? "now" : "on your word"})`),
		);
	}

	function submit() {
		const numbers = [rounds, cut, bestOf, minutes, best, ready, countdown, pause].filter((box) => !box.disabled);
		const texts = [title, description, format, variant, grade, watching, zone];
		const startsAtMs = start.value ? new Date(start.value).getTime() : null;
		const options = {
			...Object.fromEntries(texts.map((box) => [box.name, box.value.trim()])),
			...Object.fromEntries(numbers.map((box) => [box.name, Number(box.value)])),
			...Object.fromEntries(switches.map((box) => [box.name, box.checked])),
			time_limit_s: limit.valueAsNumber * 60,
			round_s: days.disabled ? undefined : Math.max(10, Math.round(days.valueAsNumber * DAY_S)),
			starts_at_ms: start.value === startsAt ? (now.starts_at_ms ?? null) : startsAtMs,
		};
		return apply(/** @type {TournamentOptions} */ (options));
	}

	const ticks = SWITCHES.map(([, label], index) => el("label", "tick", switches[index], label));
	const more = [field("Deal", grade), field("Countdown, in seconds", countdown), ...rarer, field("Time zone", zone)];
	const common = fields.filter((one) => !rarer.includes(one));
	fit();
	askForm(
		heading,
		verb,
		submit,
		...words,
		field("Format", format),
		el("div", "pairs", field("Game", variant), field("Minutes for a race", limit), ...common),
		startField,
		...ticks.slice(0, -1),
		el("details", "", el("summary", "", "More options"), el("div", "pairs", ...more), ticks.at(-1)),
	);
}
