/** What there is to watch: the best race that is on, the public rooms, and recent results. */

import { autoJoin } from "../../lib/autojoin.js";
import { showConnection } from "../../lib/banner.js";
import { el, fill, fillPage, panel, redraw } from "../../lib/dom.js";
import { bestFirst, countsLine, followNews, listOf, resultRow, roomRow } from "../../lib/listings.js";
import { Player } from "../../lib/player.js";
import { showcase } from "../../lib/showcase.js";
import { BestRace } from "./best.js";

export async function open() {
	const player = new Player();
	showConnection(player);
	autoJoin(player);
	const best = new BestRace(player);
	const replay = el("section", { class: "felt showcase", "aria-label": "A board in play", hidden: true });
	const [counts, rooms, results] = [el("div"), el("div"), el("div")];
	let hasReplay = false;
	followNews(player, (news) => {
		const race = news.rooms.find((room) => room.best);
		best.follow(race?.code);
		replay.hidden = race !== undefined;
		if (!race && !hasReplay) showcase(player, replay).catch(() => replay.remove());
		hasReplay ||= !race;
		fill(counts, countsLine(news.counts));
		redraw(rooms, news.rooms, () => [listOf(bestFirst(news.rooms).map(roomRow), "No public room is open.")]);
		redraw(results, news.results, () => [listOf(news.results.map(resultRow), "No public race has been won yet.")]);
	});
	fillPage(
		el(
			"div",
			"columns watch",
			el("header", "page-head", el("h1", "", "Watch"), counts),
			el("div", "stack", best.element, replay),
			el("div", "stack", panel("Live rooms", rooms), panel("Recent results", results)),
		),
	);
}
