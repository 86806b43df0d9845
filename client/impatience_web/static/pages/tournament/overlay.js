/** A tournament on a transparent page, to lay over a stream. It never shows the code. */

/** @import { Player } from "../../lib/player.js" */

import { el, fillPage, redraw, write } from "../../lib/dom.js";
import { fitOverlay } from "../../lib/overlays.js";
import { progress, titleOf } from "../../lib/tournaments.js";
import { Follower } from "./follower.js";
import { bracket, pointsTable } from "./tables.js";

const LINES = 10;
const STAGES = 3;
const TIES = 8; // a round with more is too tall, and the table shows in its place

/** Returns what draws it. @param {Player} player @param {string} part `table`, `race`, `boards`, or else what suits */
export function overlay(player, part) {
	if (part === "race" || part === "boards") {
		const follower = new Follower(player, part === "boards");
		fillPage(follower.element);
		fitOverlay();
		return () => follower.draw();
	}
	const [title, state, body] = [el("h1"), el("p", "quiet"), el("div")];
	fillPage(el("section", "panel", title, state, body));
	return () => {
		if (!player.tournament) return;
		const { view } = player.tournament;
		write(title, titleOf(view.settings));
		write(state, player.problem ? "Offline" : progress(player.tournament));
		const standings = view.standings.slice(0, LINES);
		// From the round that is being raced, or near the end from a little before it.
		const first = view.bracket.length - Math.max(view.rounds - view.round + 1, Math.min(STAGES, view.bracket.length));
		const stages = first < 0 ? [] : view.bracket.slice(first, first + STAGES);
		const isDrawn = part !== "table" && stages[0]?.ties.length <= TIES;
		redraw(body, [standings, stages, view.status], () => [
			isDrawn ? bracket(stages, undefined) : pointsTable({ ...view, standings, you: null }),
		]);
	};
}
