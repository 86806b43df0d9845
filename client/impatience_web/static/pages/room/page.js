/** The page of an invite. It watches at once, and becomes the racer's table when they take a seat. */

/** @import { VariantId } from "wire" */
/** @import { Room } from "../../lib/room.js" */

import { goTo, roomCode } from "../../lib/addresses.js";
import { autoJoin } from "../../lib/autojoin.js";
import { showConnection, showProblem, toast } from "../../lib/banner.js";
import { button, el, fillPage, isTyping, panel, redraw, write } from "../../lib/dom.js";
import { Gallery } from "../../lib/gallery.js";
import { Player } from "../../lib/player.js";
import { queueUp } from "../../lib/queue.js";
import { showRules } from "../../lib/rules.js";
import { sound } from "../../lib/sounds.js";
import { Bars, chart } from "../../lib/standings.js";
import { TAUGHT } from "../../lib/starting.js";
import { boardsOf, Feed, runners, unseen } from "../../lib/watching.js";
import { clock, gameName, hasOnePlayer, MODES, terms } from "../../lib/words.js";
import { Chat } from "./chat.js";
import { Coach } from "./coach.js";
import { Cues } from "./cues.js";
import { Extras } from "./extras.js";
import { Lobby } from "./lobby.js";
import { People } from "./people.js";
import { Results } from "./results.js";
import { OwnReview } from "./review.js";
import { Strip } from "./strip.js";
import { Table } from "./table.js";

const TICK_MS = 100;
const COUNTS_HEARD = 3;
const HURRY_MS = 60_000;
const SHORTEST_CHART_MS = 10_000;

/** @param {string} typed */
export async function open(typed) {
	const code = roomCode(typed);
	const go = location.hash === "#go";
	if (location.hash === "#back") toast("You are back in your unfinished race. End it before you start another.");
	history.replaceState(history.state, "", `/r/${code}${location.search}`);
	const player = new Player();
	showConnection(player);
	autoJoin(player);
	/** @param {"join" | "watch"} type */
	const enter = (type) => player.insist({ type, room: code }, "entered");
	const watch = async () => {
		const { view } = await enter("watch");
		if (code !== view.watch_code && view.members.some((member) => member.player === player.id)) await enter("join");
	};
	await (player.identity.kept.room === code ? enter("join").catch(watch) : watch());

	const room = /** @type {Room} */ (player.room);
	const variant = TAUGHT.find((taught) => taught === room.view.settings.variant);
	const isLesson = variant && room.seated && room.view.mode === "lesson";
	const taught = isLesson ? await player.insist({ type: "get_lesson", variant }, "lesson") : null;
	const page = new RoomPage(player, room, taught && new Coach(player, room, taught.lesson));
	const cues = new Cues(room);
	let frame = 0;
	player.addEventListener("change", () => {
		if (room.hasLeft) return;
		cues.follow();
		forgetIfDone(player, room);
		const { requeue } = player;
		player.requeue = null;
		if (requeue) queueUp(player, /** @type {VariantId} */ (requeue.variant), { why: requeue.message });
		// A racer's move shows at once. A crowd's are drawn once a frame, so that a slow device does not fall behind.
		cancelAnimationFrame(frame);
		if (room.isPlaying) page.draw();
		else frame = requestAnimationFrame(() => page.draw());
	});
	setInterval(() => page.tick(), TICK_MS);
	cues.follow();
	forgetIfDone(player, room);
	page.draw();
	if (!room.view.result) document.getElementById("ready")?.focus({ preventScroll: true });
	if (go && room.seated && room.view.phase === "lobby") player.ask({ type: "ready", room: code }, "done").catch(toast);
}

/** The front page offers the way back to a room, but not once nobody there waits for the player.
 * @param {Player} player @param {Room} room */
function forgetIfDone({ identity }, { code, view }) {
	const { result, tournament } = view;
	const isDone = result && !tournament && (result.mode === "rated" || (view.mode !== "friendly" && hasOnePlayer(view)));
	if (isDone && identity.kept.room === code) identity.keep({ room: undefined });
}

/** @param {import("../../lib/connection.js").Refused} reason @param {string | null} tournament */
function showRemoval(reason, tournament) {
	if (reason.code === "moved") {
		const back = button("Play here", () => location.reload(), { class: "button primary" });
		return showProblem("You are playing somewhere else", reason, back);
	}
	showProblem("You are out of this room", reason);
	if (tournament) goTo(`/t/${tournament}`); // which knows why, and what comes next
}

class RoomPage {
	#room;
	#heading = el("div", "heading");
	#clock = el("div", { class: "clock", role: "timer" });
	#count = el("div", { role: "status" });
	#interlude = el(
		"section",
		"felt interlude",
		this.#count,
		button("How to play", () => this.#showRules()),
	);
	/** What is running out, in the lobby and over the rules. */
	#deadlines = [0, 1].map(() => el("p", { class: "note", role: "timer" }));
	#note = el("p", { class: "note", role: "status" });
	#bars = new Bars();
	#chart = el("div");
	#gallery = new Gallery();
	#feed = new Feed();
	#standings = el("section", "panel standings", this.#bars.element, this.#feed.element);
	#chartPanel = panel("Cards home", this.#chart);
	#table;
	#lobby;
	#results;
	#review;
	#strip;
	#people;
	#chat;
	#extras;
	#coach;
	#layout;

	/** @param {Player} player @param {Room} room @param {Coach | null} coach */
	constructor(player, room, coach) {
		this.#room = room;
		this.#coach = coach;
		this.#table = new Table(player, room, coach, () => this.#showRules());
		this.#people = new People(player, room);
		this.#lobby = new Lobby(player, room, this.#people, () => this.#showRules(), this.#deadlines[0]);
		this.#results = new Results(player, room);
		this.#review = new OwnReview(player, room);
		this.#chat = new Chat(player, room, this.#people);
		this.#extras = new Extras(player, room, this.#people);
		this.#strip = new Strip(player, room);
		const stage = [coach, this.#strip, this.#results, this.#table].map((part) => part?.element);
		const watching = [this.#interlude, this.#gallery.element, this.#note];
		const more = coach ? [] : [this.#chartPanel, this.#chat.element, this.#extras.element];
		this.#layout = el(
			"div",
			coach ? "room lesson" : "room",
			el("header", "room-head", this.#heading, !coach && this.#clock),
			el("div", "stage", ...stage, ...watching, this.#lobby.element, this.#review.element),
			el("aside", "side", !coach && this.#standings, el("div", "more", ...more)),
		);
		fillPage(this.#layout);
	}

	draw() {
		const room = this.#room;
		if (room.removed) return this.#layout.isConnected ? showRemoval(room.removed, room.view.tournament) : undefined;
		const { phase, settings, race, result, spectators, mode } = room.view;
		const between = phase === "lobby" || phase === "finished";
		const racing = phase === "racing" && race !== null;
		const game = gameName(settings.variant); // between races, that of the next
		const was = this.#layout.dataset.view;
		this.#layout.dataset.view = room.isPlaying ? "playing" : phase;
		redraw(this.#heading, [game, settings, spectators, mode, result?.mode], () => {
			// Such a room has dropped the terms of the race whose result it shows.
			const isOneOff = result && (room.isSpent || result.mode === "rated");
			const named = isOneOff ? [MODES[result.mode]] : terms(settings, mode);
			const facts = (this.#coach ? ["Guided game"] : [...named, spectators > 0 && `${spectators} watching`]).filter(
				Boolean,
			);
			return [el("h1", "", game), el("p", "terms", ...facts.map((fact) => el("span", "", fact)))];
		});

		this.#coach?.draw();
		this.#lobby.element.hidden = between ? this.#coach !== null || room.isSpent : !room.can.includes("wait");
		if (!this.#lobby.element.hidden) this.#lobby.draw();
		this.#results.draw();
		// Not the rematch button: a space that was meant to draw a card would press it.
		const hasJustEnded = was === "playing" ? !room.isPlaying : was === "racing" && phase === "finished";
		if (hasJustEnded && !isTyping() && (was === "playing" || document.activeElement === document.body)) {
			document.getElementById("headline")?.focus();
		}
		this.#table.element.hidden = !room.isPlaying;
		if (room.isPlaying) this.#table.draw();
		this.#interlude.hidden = between || racing;
		this.#standings.hidden = !race || between || phase === "dealing";
		this.#review.draw();
		this.#feed.show(room);
		this.#chartPanel.hidden = !racing && !(between && result);
		this.#people.draw();
		this.#chat.draw();
		this.#extras.draw();
		this.tick();
	}

	/** Draws what changes with the time alone. */
	tick() {
		const room = this.#room;
		const { phase, race, result } = room.view;
		const elapsedMs = room.elapsedMs;
		if (room.isPlaying) this.#table.tick();
		this.#bars.show(runners(room), room.view.seat);
		this.#strip.draw();
		this.#drawBoards(phase === "racing" && race !== null);
		const leftMs = race && phase === "racing" ? (room.firstMoveLeftMs ?? race.ends_at_ms - room.nowMs) : null;
		const left = clock((leftMs ?? 0) + 999);
		const time =
			leftMs === null ? null : [clock(elapsedMs), room.firstMoveLeftMs === null ? `${left} left` : `Move in ${left}`];
		redraw(this.#clock, time, () => time?.map((text) => el("span", "", text)) ?? []);
		this.#clock.classList.toggle("bad", leftMs !== null && leftMs < HURRY_MS);

		const count = phase === "countdown" ? Math.max(1, Math.ceil(-elapsedMs / 1000)) : null;
		const dealing = room.view.tournament ? "Waiting for the others to be ready…" : "Finding a deal worth racing…";
		redraw(this.#count, count, () => {
			if (count && count <= COUNTS_HEARD && room.seated) sound("count");
			return [count ? el("b", "", String(count)) : el("p", "", dealing)];
		});
		const [inLobby, overRules] = this.#deadlines;
		write(inLobby, this.#awaited());
		const toMove = room.firstMoveLeftMs !== null && `Make your first move within ${left}, or the race is called off.`;
		write(overRules, count ? `The race starts in ${count}.` : toMove || this.#awaited());

		if (this.#chartPanel.hidden) return;
		const racers = result ? result.standings.toSorted((a, b) => a.seat - b.seat) : (race?.racers ?? []);
		const facts = [race?.id, racers.map((racer) => racer.timeline.length), Math.floor(elapsedMs / 1000)];
		redraw(this.#chart, facts, () => [chart(racers, elapsedMs, Math.max(SHORTEST_CHART_MS, elapsedMs))]);
	}

	/** Between races: what is waited for, and until when. */
	#awaited() {
		const { view, nowMs } = this.#room;
		if (!view.waiting || !["lobby", "finished"].includes(view.phase)) return "";
		const { text, until_at_ms } = view.waiting;
		return until_at_ms === null ? text : `${text} ${clock(until_at_ms - nowMs + 999)} left.`;
	}

	#showRules() {
		const { phase, race, settings } = this.#room.view;
		showRules(phase === "racing" && race ? race.variant : settings.variant, this.#deadlines[1]);
	}

	/** @param {boolean} racing */
	#drawBoards(racing) {
		const { racer: own, isPlaying, view } = this.#room;
		const { race, waiting } = view;
		const watching = racing && !isPlaying;
		const { seated, member, isBarred } = this.#room;
		const seat = seated ? !own && !member?.seatless && "You have a seat for the next race." : !isBarred && view.no_seat;
		const rest = waiting?.reason === "round" ? waiting.text : unseen(this.#room);
		write(this.#note, watching ? [!view.tournament && seat, rest].filter(Boolean).join(" ") : "");

		const seen = boardsOf(this.#room);
		this.#gallery.element.hidden = !(watching || view.phase === "finished") || seen.length === 0;
		if (race && !this.#gallery.element.hidden) this.#gallery.show(race, seen);
	}
}
