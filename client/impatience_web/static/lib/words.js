/** How games, cards, times and racers are put into words. */

/** @import { Game, RoomView, Settings, RacerView, Standing } from "wire" */

import { el } from "./dom.js";

export const RANKS = "A23456789TJQK";
/** @type {Record<string, string>} */
export const SUITS = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
const RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king".split(" ");

const POOR_PING_MS = 150;
/** @type {Record<string, string>} */
export const MODES = {
	rated: "Rated",
	daily: "Daily deal",
	practice: "Practice",
	"time trial": "Time trial",
	ghost: "Ghost race",
};

/** The server's games, which it writes into every page. @type {Game[]} */
const described = JSON.parse(document.querySelector("meta[name=games]")?.getAttribute("content") ?? "[]");
/** Their titles, by id. */
export const GAMES = Object.fromEntries(described.map((game) => [game.id, game.title]));
export const GRADES = { easy: "Easy", medium: "Medium", hard: "Hard", any: "Any shuffle" };
export const STRENGTHS = {
	ladder: "Your rung",
	sleepy: "1. Sleepy",
	gentle: "2. Gentle",
	calm: "3. Calm",
	steady: "4. Steady",
	brisk: "5. Brisk",
	sharp: "6. Sharp",
	swift: "7. Swift",
	fierce: "8. Fierce",
	blazing: "9. Blazing",
	lightning: "10. Lightning",
};
export const WATCHING = { delayed: "Boards, no spoilers", live: "Boards live", progress: "Scores, but no boards" };
export const STATUSES = { playing: "", won: "solved", stuck: "stuck", resigned: "resigned", "timed-out": "timed out" };
export const PROVISIONAL = "A provisional rating needs more full races, against several rivals.";

/** @param {string} variant */
export const gameName = (variant) => GAMES[variant] ?? variant;

/** @param {string} variant */
export const gameOf = (variant) => described.find((game) => game.id === variant);

/** Nothing, if it is the name that the server gave. @param {string} name */
export const chosenName = (name) => (/^guest-[0-9a-f]{4}$/.test(name) ? "" : name);

/** @param {string} card */
export function cardName(card) {
	return `${RANK_WORDS[RANKS.indexOf(card.charAt(0))]} of ${SUITS[card.charAt(1)]}`;
}

/** `TH` as people write it: 10♥. @param {string} card */
export const cardLabel = (card) => card.charAt(0).replace("T", "10") + "♣♦♥♠".charAt("CDHS".indexOf(card.charAt(1)));

/** Whether to speak of taps, and not of clicks and keys. */
export const isTouch = () => matchMedia("(pointer: coarse)").matches;

/** @param {string} key a source or target, as moves write it */
export function pileName(key) {
	return { d: "stock", w: "waste", r: "reserve", f: "home" }[key] ?? `pile ${key}`;
}

/** @param {string} step or a command */
export function stepName(step) {
	const named = { d: "draw", sweep: "sweep", undo: "undo", retry: "restart" }[step];
	const target = step.charAt(1) === "*" ? "" : ` to ${pileName(step.charAt(1))}`;
	return named ?? `${pileName(step.charAt(0))}${target}${step.includes("x") ? ` (${step.slice(3)} cards)` : ""}`;
}

/** @param {number} ms */
export function clock(ms) {
	const seconds = Math.floor(Math.max(0, ms) / 1000);
	return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {number} ms */
export const fineClock = (ms) => `${clock(ms)}.${Math.floor(ms / 100) % 10}`;

/** @param {number} ms */
export const seconds = (ms) => `${(ms / 1000).toFixed(ms < 100 ? 3 : 1)} s`;

/** In the viewer's own time zone. @param {number} atMs */
export const dateTime = (atMs) => new Date(atMs).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Nothing, unless it is poor. @param {number | undefined} ms a round trip, if it is known */
export const ping = (ms) => ms !== undefined && ms >= POOR_PING_MS && `${ms} ms ping`;

/** How a run ended: in the server's word, once there is a result. @param {Pick<RacerView, "status"> & {ending?: string}} run */
export const endingOf = ({ status, ending }) => ending ?? STATUSES[status];

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} place */
export function ordinal(place) {
	const teen = place % 100 > 10 && place % 100 < 14;
	return `${place}${(!teen && ["", "st", "nd", "rd"][place % 10]) || "th"}`;
}

/** Whether a racer is somebody, and not a bot or a ghost. @param {Pick<RacerView, "kind">} who */
export const isPlayer = ({ kind }) => kind === "person" || kind === "program";

/**
 * A name, kept apart from the text around it whichever way it reads, with a mark if it is no person's.
 * Given the `player` too, it leads to their page: in a new tab, if a race may be on in this one.
 * @param {Pick<RacerView, "name" | "kind"> & {player?: string | null}} who @param {(string | false)[]} tags
 */
export function nameplate({ name, kind, player }, ...tags) {
	const marks = [kind !== "person" && (kind === "ghost" ? "ghost" : "bot"), ...tags];
	const text = el("bdi", "", name);
	const hasPage = player && isPlayer({ kind });
	const target = /^\/[rt]\//.test(location.pathname) && "_blank";
	const shown = hasPage ? el("a", { href: `/player/${player}`, target }, text) : text;
	return el("span", "nameplate", shown, ...marks.map((mark) => mark && el("span", "tag", mark)));
}

/** @param {number} rating @param {boolean} isProvisional @param {HTMLElement} [gain] */
export function ratingOf(rating, isProvisional, gain) {
	const figure = el("span", "", String(rating), gain && " ", gain);
	return el("span", "about rating", figure, isProvisional && el("small", "quiet", "provisional"));
}

/** @param {Standing["rating"]} [change] */
export function ratingChange(change) {
	if (!change) return "";
	const gain = change.after - change.before;
	const by = el("span", gain < 0 ? "bad" : "good", `${gain < 0 ? "−" : "+"}${Math.abs(gain)}`);
	return ratingOf(change.after, change.provisional, by);
}

/** Whether the room has one player, who races. A race of one may still have a host, or others who sit it out.
 * @param {RoomView} view */
export const hasOnePlayer = ({ members }) =>
	members.filter(isPlayer).length === 1 && !members.some((one) => one.seatless);

/** Whether it is solo play, which has no host or seats. @param {RoomView} view */
export const isSolo = (view) =>
	["practice", "lesson", "time trial", "daily", "ghost"].includes(view.mode) && hasOnePlayer(view);

/** What a racer should know of a room. Who may join and watch matters only among friends.
 * @param {Settings} settings @param {string} mode */
export function terms(settings, mode) {
	const isFriendly = mode === "friendly";
	const graded = settings.grade === "any" ? GRADES.any : GRADES[settings.grade]?.concat(" deal");
	const watched = WATCHING[settings.watching]?.toLowerCase();
	const all = [
		MODES[mode],
		settings.known_deal ? "Known deal" : mode !== "daily" && graded,
		`${clock(settings.time_limit_s * 1000)} limit`,
		settings.first_to > 0 && `First to ${settings.first_to}`,
		settings.alternate && "Games alternate",
		settings.undo && "Undo allowed",
		settings.retries && "Restarts allowed",
		isFriendly && settings.locked && "Nobody else can join",
		isFriendly && settings.watching !== "delayed" && watched && `Spectators see ${watched}`,
	];
	return all.filter((term) => typeof term === "string");
}
