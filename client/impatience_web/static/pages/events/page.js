/** Tournaments: the public ones, and the way to hold one. */

import { autoJoin } from "../../lib/autojoin.js";
import { action, showConnection } from "../../lib/banner.js";
import { el, fillPage, panel, redraw } from "../../lib/dom.js";
import { chosenGame } from "../../lib/games.js";
import { followNews, listOf, tournamentRow } from "../../lib/listings.js";
import { Player } from "../../lib/player.js";
import { askTournament } from "./organise.js";

const PITCH = "Race your club, class or stream in rounds, a knockout or an arena. Everyone enters by one link.";

export async function open() {
	const player = new Player();
	showConnection(player);
	autoJoin(player);
	const listed = el("div");
	followNews(player, ({ tournaments }) =>
		redraw(listed, tournaments, () => [
			listOf(tournaments.map(tournamentRow), "No public tournament is on or to come."),
		]),
	);
	const hold = action("Hold a tournament", async () => askTournament(player, chosenGame()), { class: "primary" });
	fillPage(
		el(
			"div",
			"columns",
			el("header", "page-head", el("h1", "", "Events")),
			el("div", "stack", panel("Tournaments", listed)),
			el("div", "stack", panel("Hold your own", el("p", "quiet", PITCH), el("div", "row", hold))),
		),
	);
}
