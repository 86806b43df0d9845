/** What there is to say of a race that is on: how each racer stands, their boards, and what just happened. */

/** @import { SeatBoard } from "wire" */
/** @import { Room } from "./room.js" */

import { el, redraw } from "./dom.js";
import { seatColour } from "./standings.js";
import { clock, ping, stepName } from "./words.js";

const IDLE_MS = 5000;
const MOMENTS_SHOWN = 6;

/** How far a board lags its racer, if it does. @param {Partial<SeatBoard>} seen @param {number} elapsedMs */
function lag({ behind_since_ms = null }, elapsedMs) {
	return behind_since_ms === null ? "" : `${Math.max(1, Math.floor((elapsedMs - behind_since_ms) / 1000))} s behind`;
}

/** By seat, for the standings. Only a board that may be seen gives a racer `detail`. @param {Room} room */
export function runners({ view, elapsedMs }) {
	const { race, boards, away, pings_ms, phase } = view;
	return (race?.racers ?? []).map((racer, seat) => {
		const link = away.includes(racer.player) ? "away" : ping(pings_ms[racer.player]);
		const tags = racer.recorded ? ["recorded"] : racer.status === "playing" ? [link] : [];
		const seen = boards.find((one) => one.seat === seat);
		const behind = seen ? lag(seen, elapsedMs) : "";
		if (!seen || phase !== "racing" || (racer.status !== "playing" && !behind)) return { ...racer, tags };
		const idleMs = elapsedMs - seen.moved_ms;
		const age = behind || (idleMs >= IDLE_MS && `idle ${clock(idleMs)}`);
		const facts = [`${seen.face_down} face down`, `${seen.board.stock} in stock`, age];
		return { ...racer, tags, detail: facts.filter(Boolean).join(" · ") };
	});
}

/** For the gallery, with the viewer's own. @param {Room} room */
export function boardsOf({ view: { race, seat, board, boards, verdict }, elapsedMs }) {
	if (!race) return [];
	const own = board && seat !== null ? [{ seat, board, last_move: null }] : [];
	return [...boards.filter((seen) => seen.seat !== own[0]?.seat), ...own].map((one) => ({
		...one,
		racer: { ...race.racers[one.seat], ending: verdict?.tags[one.seat] },
		caption: [lag(one, elapsedMs), one.last_move && stepName(one.last_move)].filter(Boolean).join(" · "),
	}));
}

/** The leaders' boards, in the order of their seats so that they stay put. @param {Room} room @param {number} count */
export function leadingBoards(room, count) {
	const ranked = boardsOf(room).sort((a, b) => a.racer.place - b.racer.place);
	return ranked.slice(0, count).sort((a, b) => a.seat - b.seat);
}

/** Why the viewer sees less than all, or later. @param {Room} room */
export function unseen({ view: { settings, boards, phase } }) {
	if (phase !== "racing") return "";
	if (settings.watching === "progress") return "This room shows only cards home until the race ends.";
	if (boards.length === 0) return "The boards stay hidden while others may yet play this deal.";
	return settings.watching === "delayed" ? "A board waits at any card that someone still racing has yet to see." : "";
}

export class Feed {
	element = el("ol", { class: "feed", "aria-label": "What just happened" });

	/** @param {Room} room */
	show({ view, isPlaying }) {
		const moments = isPlaying || view.phase !== "racing" ? [] : view.feed.slice(-MOMENTS_SHOWN).reverse();
		this.element.hidden = moments.length === 0;
		redraw(this.element, moments, () =>
			moments.map(({ at_ms, seat, text }) =>
				el("li", seatColour(seat), el("span", "quiet", clock(at_ms)), el("bdi", "", text)),
			),
		);
	}
}
