/** A finished race, played back with the racers side by side. Steps and the review follow one chosen racer. */

/** @import { BoardView, Placing, Review } from "wire" */

import { autoJoin } from "../../lib/autojoin.js";
import { sentence, showConnection, toast } from "../../lib/banner.js";
import { cardsHome } from "../../lib/board.js";
import { button, el, fill, fillPage, isSpokenFor, panel, redraw, select, write } from "../../lib/dom.js";
import { seedCheck } from "../../lib/fairness.js";
import { Gallery } from "../../lib/gallery.js";
import { Player } from "../../lib/player.js";
import { reviewParts } from "../../lib/reviews.js";
import { Bars, chart, finalTable } from "../../lib/standings.js";
import { fineClock, gameName, stepName } from "../../lib/words.js";
import { Recording } from "./recording.js";

const SPEEDS = ["0.5", "1", "2", "4", "8", "16"];
const BOARDS_SHOWN = 6;
const LINE_STEP_MS = 600;

/** @param {string} race */
export async function open(race) {
	const player = new Player();
	showConnection(player);
	autoJoin(player);
	const { replay } = await player.insist({ type: "get_replay", race }, "replay");
	const recording = new Recording(player, replay);
	const asked = /^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : -1;
	const unsolved = replay.standings.find(({ seat, status }) => status !== "won" && replay.racers[seat].moves.length);
	const seat = asked in replay.racers ? asked : (unsolved ?? replay.standings[0]).seat;
	await recording.load(seat);
	const page = new ReplayPage(recording, seat);
	for (const other of replay.standings) {
		if (other.seat !== seat) await recording.load(other.seat).catch(toast);
		page.draw();
	}
}

class ReplayPage {
	#recording;
	#seat;
	#ms = 0;
	/** The chosen racer's steps so far. Time alone cannot say, as a sweep takes many in one instant. */
	#step = 0;
	#playing = false;
	#frame = 0;
	/** @type {Review | null} */
	#review = null;
	/** The review's winning line, while it is shown in place of the race.
	 * @type {{moves: string[], boards: BoardView[]} | null} */
	#line = null;
	#gallery = new Gallery();
	#bars = new Bars();
	#chart = el("div");
	#verdict = el("div", { class: "stack", role: "status" });
	#time = el("span", "time");
	#mark = el("span", { class: "mark", hidden: true });
	#play = button("Play", () => this.#toggle(), { class: "primary play" });
	#speed = select(Object.fromEntries(SPEEDS.map((speed) => [`${speed}x`, `${speed}×`])), "1x", {
		"aria-label": "Speed",
	});
	#sameStage = el("input", { type: "checkbox", change: () => this.draw() });
	/** @type {HTMLInputElement} */
	#slider = el("input", { type: "range", "aria-label": "Time", input: () => this.#seek(this.#slider.valueAsNumber) });

	/** @param {Recording} recording @param {number} seat */
	constructor(recording, seat) {
		this.#recording = recording;
		this.#seat = seat;
		const { race, variant, racers, standings, seed, commitment, started_at_ms, lead_in, voided } = recording.replay;
		const names = Object.fromEntries(racers.map((run, index) => [index, run.name]));
		const chooser = select(names, String(seat), {
			"aria-label": "Racer",
			change: () => this.#choose(Number(chooser.value)),
		});
		const controls = el(
			"div",
			"panel controls",
			el("div", "track", this.#slider, this.#mark),
			this.#play,
			button("‹", () => this.#stepTo(this.#step - 1), { "aria-label": "Back one move" }),
			button("›", () => this.#stepTo(this.#step + 1), { "aria-label": "Forward one move" }),
			this.#speed,
			racers.length > 1 && el("label", "tick", this.#sameStage, "Same stage"),
			this.#time,
		);
		const placings = standings.map((one) => ({
			...one,
			...racers[one.seat],
			moves: racers[one.seat].moves.length,
			ending: voided.includes(one.seat) ? "void" : lead_in ? `from move ${lead_in + 1}` : undefined,
		}));
		const when = new Date(started_at_ms).toLocaleString(undefined, { dateStyle: "long", timeStyle: "short" });
		const links = el(
			"div",
			"row",
			!lead_in &&
				el("a", { class: "button primary", href: `/ghost/${race}/${standings[0].seat}` }, "Race the best run"),
			el("a", { class: "button", href: `/replay/${race}.json`, download: true }, "Download"),
		);
		const heading = el("div", "heading", el("h1", "", `${gameName(variant)} replay`), el("p", "terms", when));
		const side = [panel("Review", chooser, this.#verdict), panel("Cards home", this.#bars.element, this.#chart)];
		const result = panel("Result", ...finalTable(placings, null, 0, lead_in), seedCheck(seed, commitment), links);
		const stage = el("div", "stage", controls, this.#gallery.element, result);
		fillPage(el("div", "room", el("header", "room-head", heading), stage, el("aside", "side", ...side)));
		addEventListener("keydown", (event) => !isSpokenFor(event) && this.#press(event) && event.preventDefault());
		this.#choose(seat);
	}

	/** When each step of what is on show is taken. */
	get #times() {
		const even = this.#line?.moves.map((_, index) => (index + 1) * LINE_STEP_MS);
		return even ?? this.#recording.replay.racers[this.#seat].times_ms;
	}

	get #lengthMs() {
		return this.#line ? this.#line.moves.length * LINE_STEP_MS : this.#recording.lengthMs;
	}

	/** The step that the review blames, or else the last after which the deal could be won. */
	get #turningPoint() {
		const review = this.#review;
		return review?.lost_after ?? (review?.line.length ? review.winnable_after : null);
	}

	draw() {
		const lengthMs = this.#lengthMs;
		this.#slider.max = String(lengthMs);
		this.#slider.value = String(this.#ms);
		this.#slider.ariaValueText = fineClock(this.#ms);
		write(this.#time, `${fineClock(this.#ms)} / ${fineClock(lengthMs)}`);
		write(this.#play, this.#playing ? "Pause" : "Play");
		const markMs = this.#line ? undefined : this.#times[(this.#turningPoint ?? 0) - 1];
		this.#mark.hidden = markMs === undefined;
		this.#mark.style.setProperty("--at", String((markMs ?? 0) / lengthMs));
		if (this.#line) this.#drawLine(this.#line);
		else this.#drawRace();
	}

	#drawRace() {
		const recording = this.#recording;
		const { race, variant, racers, standings } = recording.replay;
		const now = racers.map((run, seat) => {
			const step = seat === this.#seat ? this.#step : recording.stepsBy(seat, this.#ms);
			const timeline = (recording.timelines[seat] ?? []).filter((ms) => ms <= this.#ms);
			const ended = step === run.moves.length && (step > 0 || this.#ms === recording.lengthMs);
			const { place, status } = /** @type {Placing} */ (standings.find((one) => one.seat === seat));
			return { ...run, seat, step, timeline, place, status: ended ? status : "playing", home: timeline.length };
		});
		this.#bars.show(now);
		const facts = [now.map((racer) => racer.home), Math.round((300 * this.#ms) / recording.lengthMs)];
		redraw(this.#chart, facts, () => [chart(now, this.#ms, recording.lengthMs)]);

		const seats = [...new Set([this.#seat, ...standings.map((one) => one.seat)])].slice(0, BOARDS_SHOWN);
		const followed = recording.boards[this.#seat]?.[this.#step] ?? recording.boards.find(Boolean)?.[0];
		const seen = seats
			.filter((seat) => recording.boards[seat])
			.map((seat) => {
				const { moves, times_ms } = now[seat];
				const isMatched = this.#sameStage.checked && seat !== this.#seat;
				const reached = isMatched ? recording.stepsTo(seat, followed) : now[seat].step;
				const step = reached ?? moves.length;
				const marked = seat === this.#seat && step > 0 && step === this.#review?.lost_after;
				const at = this.#sameStage.checked ? ` at ${fineClock(times_ms[step - 1] ?? 0)}` : "";
				const told = step ? `Move ${step}${at}: ${stepName(moves[step - 1])}` : "The deal";
				const caption = reached === null ? "Never got so far" : `${told}${marked ? ". Lost from here." : ""}`;
				const board = recording.boards[seat][step];
				const status = isMatched && step < moves.length ? "playing" : now[seat].status;
				return { seat, racer: { ...now[seat], status, home: cardsHome(board) }, board, caption, marked };
			});
		this.#gallery.show({ id: race, variant }, seen);
	}

	/** @param {{moves: string[], boards: BoardView[]}} line */
	#drawLine({ moves, boards }) {
		const [step, board] = [this.#step, boards[this.#step]];
		const racer = /** @type {const} */ ({ name: "The winning line", kind: "person", status: "playing" });
		const caption = step ? `${step} of ${moves.length}: ${stepName(moves[step - 1])}` : `Next: ${stepName(moves[0])}`;
		const seen = { seat: this.#seat, racer: { ...racer, home: cardsHome(board) }, board, caption };
		this.#gallery.show({ id: "line", variant: this.#recording.replay.variant }, [seen]);
	}

	/** Returns whether the key was the replay's. @param {KeyboardEvent} event */
	#press({ key, target }) {
		if (key === "ArrowLeft") this.#stepTo(this.#step - 1);
		else if (key === "ArrowRight") this.#stepTo(this.#step + 1);
		else if (key === " " && !(target instanceof Element && target.closest("button, summary"))) this.#toggle();
		else return false;
		return true;
	}

	/** @param {number} ms */
	#seek(ms) {
		this.#ms = Math.min(ms, this.#lengthMs);
		this.#step = this.#times.findLastIndex((time) => time <= ms) + 1;
		if (this.#ms === this.#lengthMs) this.#playing = false;
		this.draw();
	}

	/** @param {number} step */
	#stepTo(step) {
		const times = this.#times;
		this.#playing = false;
		this.#step = Math.max(0, Math.min(step, times.length));
		this.#ms = times[this.#step - 1] ?? 0;
		this.draw();
	}

	#toggle() {
		this.#playing = !this.#playing;
		cancelAnimationFrame(this.#frame);
		let last = performance.now();
		const advance = () => {
			if (!this.#playing) return;
			const now = performance.now();
			// Frames stop in a hidden tab, and the replay waits with them.
			this.#seek(this.#ms + Math.min(now - last, 250) * Number.parseFloat(this.#speed.value));
			last = now;
			this.#frame = requestAnimationFrame(advance);
		};
		if (this.#playing && this.#ms === this.#lengthMs) this.#ms = 0;
		advance();
		this.draw();
	}

	/** @param {number} seat */
	async #choose(seat) {
		this.#seat = seat;
		if (this.#line) this.#ms = 0;
		this.#review = this.#line = null;
		this.#seek(this.#ms);
		fill(this.#verdict, el("p", "quiet", "Reviewing this game…"));
		try {
			const review = await this.#recording.review(seat);
			if (seat !== this.#seat) return;
			this.#review = review;
			const show = review.line.length > 0 && button("Show the winning line", () => this.#showLine(review).catch(toast));
			const jump =
				this.#turningPoint !== null &&
				button(review.lost_after === null ? "Go to the last sure position" : "Go to where it was lost", () =>
					this.#jump(),
				);
			const parts = reviewParts(this.#recording.player, review, (step) => this.#goTo(step));
			fill(this.#verdict, ...parts, el("div", "row", jump, show));
			this.draw();
		} catch (refusal) {
			if (seat === this.#seat)
				fill(
					this.#verdict,
					el("p", "", sentence(refusal)),
					button("Try again", () => this.#choose(seat)),
				);
		}
	}

	/** @param {number} step of the real game */
	#goTo(step) {
		this.#line = null;
		this.#stepTo(step);
	}

	#jump() {
		this.#goTo(this.#turningPoint ?? 0);
		this.#gallery.element.firstElementChild?.scrollIntoView({ block: "nearest" });
	}

	/** @param {Review} review */
	async #showLine(review) {
		const played = this.#recording.replay.racers[this.#seat].moves.slice(0, review.winnable_after ?? 0);
		const boards = await this.#recording.positions([...played, ...review.line]);
		if (review !== this.#review) return;
		this.#line = { moves: review.line, boards: boards.slice(played.length) };
		this.#stepTo(0);
		this.#gallery.element.firstElementChild?.scrollIntoView({ block: "nearest" });
	}
}
