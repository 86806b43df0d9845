/** A tournament on a transparent page, to lay over a stream. It never shows the code. */

/** @import { Player } from "../../lib/player.js" */

import { el, fillPage, redraw, write } from "../../lib/dom.js";
import { fitOverlay } from "../../lib/overlays.js";
import { progress, titleOf } from "../../lib/tournaments.js";
import { Follower } from "./follower.js";
import { bracket, pointsTable } from "./tables.js";

const LINES = 10;
const STAGES = 3;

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
		write(state, player.trouble ? "Offline" : progress(player.tournament));
		const standings = view.standings.slice(0, LINES);
		const stages = view.bracket.slice(-STAGES);
		// A big bracket's last stages are empty until late.
		const isDrawn = part !== "table" && stages[0]?.ties.some(({ sides }) => sides.some(Boolean));
		redraw(body, [standings, stages, view.status], () => [
			isDrawn ? bracket(stages, undefined) : pointsTable({ ...view, standings, you: null }),
		]);
	};
}
