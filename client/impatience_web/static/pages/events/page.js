/** Tournaments: the player's own, the public ones, and the ways to hold one. */

import { autoJoin } from "../../lib/autojoin.js";
import { action, showConnection } from "../../lib/banner.js";
import { el, fillPage, panel, redraw } from "../../lib/dom.js";
import { challenge, myEvents } from "../../lib/events.js";
import { chosenGame } from "../../lib/games.js";
import { followNews, listOf, tournamentRow } from "../../lib/listings.js";
import { askTournament } from "../../lib/organise.js";
import { Player } from "../../lib/player.js";

const PITCH =
	"Race your club, class or stream in rounds, a knockout, an arena or a league. Everyone enters by one link.";
const CHALLENGE = "One secret deal and a link. Each friend races it once, whenever they like within a week.";
const OWN_SHOWN = 10;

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
	const dare = action("Challenge friends", () => challenge(player, chosenGame()));
	fillPage(
		el(
			"div",
			"columns",
			el("header", "page-head", el("h1", "", "Events")),
			el("div", "stack", myEvents(player, OWN_SHOWN), panel("Tournaments", listed)),
			el(
				"div",
				"stack",
				panel("Hold your own", el("p", "quiet", PITCH), el("div", "row", hold)),
				panel("Challenge", el("p", "quiet", CHALLENGE), el("div", "row", dare)),
			),
		),
	);
}
