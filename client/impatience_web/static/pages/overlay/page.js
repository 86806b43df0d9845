/** A room's standings, clock and perhaps boards on a transparent page, to lay over a stream. It never shows a code. */

import { roomCode } from "../../lib/addresses.js";
import { el, fillPage, write } from "../../lib/dom.js";
import { Gallery } from "../../lib/gallery.js";
import { fitOverlay } from "../../lib/overlays.js";
import { Player } from "../../lib/player.js";
import { Bars } from "../../lib/standings.js";
import { leadingBoards, runners } from "../../lib/watching.js";
import { clock, counted, gameName } from "../../lib/words.js";

const TICK_MS = 200;
const BOARDS_SHOWN = 4;

/** @param {string} code */
export async function open(code) {
	document.documentElement.classList.add("overlay");
	const player = new Player();
	await player.insist({ type: "watch", room: roomCode(code) }, "entered");
	const [title, state] = [el("span"), el("span")];
	const bars = new Bars();
	const word = el("p");
	const card = el("section", "panel", el("h1", "", title, state), bars.element, word);
	const gallery = new URLSearchParams(location.search).get("overlay") === "boards" ? new Gallery() : null;
	fillPage(card, gallery?.element);
	fitOverlay();

	function draw() {
		const { room } = player;
		if (!room) return;
		const { race, result, settings, series_winner, verdict } = room.view;
		const members = room.view.members.filter((member) => !member.seatless);
		const phase = room.removed ? "closed" : room.view.phase;
		write(word, room.removed?.message ?? (series_winner ? `${series_winner} takes the series` : ""));
		word.hidden = !word.textContent;
		bars.element.hidden = phase === "closed";
		const time = {
			countdown: `Starts in ${Math.max(1, Math.ceil(-room.elapsedMs / 1000))}`,
			racing: clock(room.elapsedMs),
		};
		const states = { ...time, lobby: "Waiting", dealing: "Dealing", finished: "Result", closed: "Closed" };
		write(title, gameName(result?.variant ?? settings.variant));
		const waiting = /** @type {const} */ ({ place: 1, home: 0, status: "playing" });
		write(state, player.problem ? "Offline" : states[phase]);
		const ended = result?.standings
			.toSorted((a, b) => a.seat - b.seat)
			.map((standing) => ({ ...standing, ending: verdict?.tags[standing.seat] }));
		const racers = ended ?? (race ? runners(room) : members.map((member) => ({ ...member, ...waiting, timeline: [] })));
		const wins = new Map(members.map((member) => [member.player, member.wins > 0 && counted(member.wins, "win")]));
		gallery?.show(race ?? { id: "", variant: "" }, phase === "closed" ? [] : leadingBoards(room, BOARDS_SHOWN));
		bars.show(racers.map((racer) => ({ ...racer, tags: [wins.get(racer.player) ?? false] })));
	}

	player.addEventListener("change", draw);
	setInterval(draw, TICK_MS);
	draw();
}
