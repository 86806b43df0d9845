/** A player's own events, and the ways into a league's round and a challenge. */

/** @import { TournamentListing, TournamentOptions } from "wire" */
/** @import { Player } from "./player.js" */

import { action } from "./banner.js";
import { button, el, fill, panel } from "./dom.js";
import { enter } from "./starting.js";
import { formatOf, localTime, titleOf } from "./tournaments.js";

/** @param {Player} player @param {string} tournament */
export const playRound = (player, tournament) => enter(player, { type: "play_round", tournament });

/** Makes a challenge and takes the player to its deal, where its link is shown.
 * @param {Player} player @param {string} game @param {string} [rival] the id of someone to invite */
export async function challenge(player, game, rival) {
	const options = /** @type {TournamentOptions} */ ({ format: "league", rounds: 1, variant: game });
	const { view } = await player.ask({ type: "create_tournament", options, rival }, "tournament");
	await playRound(player, view.code);
}

/** @param {Player} player @param {TournamentListing} listing */
function eventRow(player, { code, settings, status, text, until_at_ms, note, is_due }) {
	const time = until_at_ms !== null && localTime(until_at_ms);
	const when = time && status === "open" ? `Starts ${time}` : time ? `${text} Until ${time}` : text;
	const about = el(
		"span",
		"about",
		el("a", { href: `/t/${code}` }, el("bdi", "who", titleOf(settings))),
		note && el("bdi", "", note),
		el("small", "quiet", `${formatOf(settings)} · ${when}`),
	);
	const isWaiting = is_due && settings.format === "league";
	return el("li", "", about, isWaiting && action("Race", () => playRound(player, code), { class: "primary" }));
}

/** A panel of them, which is hidden while there are none.
 * @param {Player} player @param {number} first how many to show until the player asks for all
 * @param {(isDue: boolean) => void} [drawn] is told whether any of those on show can be raced now */
export function myEvents(player, first, drawn) {
	const list = el("div", "stack");
	const element = panel("My events", list);
	element.hidden = true;
	let shown = first;

	/** @param {TournamentListing[]} events */
	const show = (events) => {
		const showAll = () => {
			shown = Number.POSITIVE_INFINITY;
			show(events);
		};
		element.hidden = events.length === 0;
		fill(
			list,
			el("ul", "seats", ...events.slice(0, shown).map((one) => eventRow(player, one))),
			events.length > shown && button(`Show all ${events.length}`, showAll, { class: "plain" }),
		);
		drawn?.(list.querySelector(".primary") !== null);
	};
	// The banner says so if the server cannot be reached.
	const refresh = () =>
		player.insist({ type: "get_tournaments", own: true }, "tournaments").then(
			({ tournaments }) => show(tournaments),
			() => {},
		);
	player.addEventListener("notice", refresh);
	document.addEventListener("visibilitychange", () => document.hidden || refresh());
	refresh();
	return element;
}
