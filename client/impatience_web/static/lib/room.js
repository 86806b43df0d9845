/** A room as one player sees it, kept up to date, and the numbering of their commands. */

/** @import { AnyMessage, Play, RoomView, Unsent } from "wire" */
/** @import { Player } from "./player.js" */

import { Refused } from "./connection.js";

const CHAT_LINES = 200;
const FEED_LINES = 20;

const cancelled = () => new Refused("cancelled", "An earlier move was refused, so this was not played.");

export class Room {
	seated = false;
	/** Set from the moment that the player asks to leave, after which nothing in the room is worth showing. */
	hasLeft = false;
	/** Why the player is out of the room. @type {Refused | null} */
	removed = null;
	/** Commands that have no answer yet. @type {Omit<Play, "id">[]} */
	sent = [];
	/** The commitment as it was given before the race's end, to check the seed against. */
	promised = { race: "", commitment: "" };
	#player;
	#clockOffsetMs = 0;

	/** @param {Player} player @param {RoomView} view */
	constructor(player, view) {
		this.#player = player;
		this.view = view;
		this.code = view.code;
	}

	/** The server's clock. */
	get nowMs() {
		return performance.now() + this.#clockOffsetMs;
	}

	/** How long the race has run: negative in the countdown, and still once it is over. */
	get elapsedMs() {
		const { race, result } = this.view;
		if (result) return Math.max(...result.standings.map((standing) => standing.home_ms));
		return race ? Math.min(this.nowMs, race.ends_at_ms) - race.starts_at_ms : 0;
	}

	/** The player's own part in the race. */
	get racer() {
		return !this.seated || this.view.seat === null ? undefined : this.view.race?.racers[this.view.seat];
	}

	/** How long the racer has to make a first move, while the race hangs on one. */
	get firstMoveLeftMs() {
		const { waiting } = this.view;
		const atMs = waiting?.reason === "first_move" && waiting.until_at_ms;
		return atMs && this.isPlaying && this.view.n === 0 ? atMs - this.nowMs : null;
	}

	get isPlaying() {
		return this.view.phase === "racing" && this.racer?.status === "playing" && this.view.board !== null;
	}

	/** The player's own seat. */
	get member() {
		return this.seated ? this.view.members.find(({ player }) => player === this.#player.id) : undefined;
	}

	/** Whether its one race is over, so that there is no next one here to say ready for. */
	get isSpent() {
		const { result, tournament } = this.view;
		return result !== null && (tournament !== null || ["daily", "time trial", "lesson"].includes(result.mode));
	}

	get isBarred() {
		return this.view.removed.some(({ player }) => player === this.#player.id);
	}

	get isSilenced() {
		return this.view.silenced.some(({ player }) => player === this.#player.id);
	}

	/** What the server says would work for this player now. */
	get can() {
		return this.member?.can ?? (this.isBarred ? [] : this.view.others_can);
	}

	/** Calls need not wait for each other. A refusal cancels the calls made after it. @param {string} move */
	async play(move) {
		const n = (this.sent.at(-1)?.n ?? this.view.n) + 1;
		/** @type {Omit<Play, "id">} */
		const request = { type: "play", room: this.code, race: this.view.race?.id ?? "", n, move };
		this.sent.push(request);
		this.#player.changed();
		try {
			return (await this.#player.ask(request, "played")).moves;
		} finally {
			// It is still listed if the connection, and not the server, has failed it.
			if (this.sent.includes(request)) {
				this.#cancel(this.sent.slice(this.sent.indexOf(request)), cancelled());
				this.#player.changed();
			}
		}
	}

	/** Gives up the seat. Mid-race, that resigns. */
	async leave() {
		this.hasLeft = true;
		await this.#player.ask({ type: "leave", room: this.code }, "done").catch((refusal) => {
			this.hasLeft = false;
			throw refusal;
		});
		this.unseat(new Refused("out_of_turn", "You have left the room."));
	}

	/** @param {RoomView} view */
	replace(view) {
		this.view = view;
		this.#clockOffsetMs = view.now_ms - performance.now();
		if (view.race && view.race.id !== this.promised.race) {
			this.promised = { race: view.race.id, commitment: view.race.commitment };
		}
	}

	/** @param {Refused} reason */
	remove(reason) {
		this.removed = reason;
		this.unseat(reason);
	}

	/** @param {Refused} reason */
	unseat(reason) {
		this.#cancel(this.sent, reason);
		const { identity } = this.#player;
		if (this.seated && reason.code !== "moved" && identity.kept.room === this.code) identity.keep({ room: undefined });
		this.seated = false;
	}

	/** @param {Omit<Play, "id">} request @param {AnyMessage} answer */
	settle(request, answer) {
		const behind = this.sent.slice(this.sent.indexOf(request) + 1);
		this.sent = this.sent.filter((other) => other !== request);
		const { view, racer } = this;
		if (answer.type !== "played") {
			// A malformed command is refused at once, ahead of earlier ones, which still stand.
			this.#cancel(behind, cancelled());
		} else if (racer && view.race?.id === request.race) {
			view.n = answer.n;
			view.board = answer.board;
			racer.status = answer.status;
			const home = Object.values(answer.board.home).reduce((sum, count) => sum + count, 0);
			racer.home = Math.max(racer.home, home);
		}
	}

	/** @param {AnyMessage} news */
	hear(news) {
		const { view } = this;
		if (news.type === "room") this.replace(news.view);
		else if (news.type === "removed") this.remove(new Refused(news.code, news.message));
		else if (news.type === "chat") view.chat = [...view.chat, news.line].slice(-CHAT_LINES);
		else if (news.type === "feed") view.feed = [...view.feed, ...news.moments].slice(-FEED_LINES);
		else if (news.type === "presence")
			Object.assign(view, { away: news.away, spectators: news.spectators, pings_ms: news.pings_ms });
		else if (news.type === "boards") {
			const bySeat = new Map([...view.boards, ...news.boards].map((seen) => [seen.seat, seen]));
			view.boards = [...bySeat.values()].sort((a, b) => a.seat - b.seat);
		} else if (news.type === "progress") {
			for (const [seat, racer] of view.race?.racers.entries() ?? []) {
				racer.place = news.places[seat] ?? racer.place;
				const advance = news.racers.find((one) => one.seat === seat);
				if (!advance) continue;
				const { home, status, times_ms } = advance;
				const timeline = [...racer.timeline.slice(0, home - times_ms.length), ...times_ms];
				Object.assign(racer, { home, status, timeline });
			}
		}
	}

	/** @param {Unsent[]} requests @param {Refused} reason */
	#cancel(requests, reason) {
		this.sent = this.sent.filter((request) => !requests.includes(request));
		this.#player.connection.withdraw((request) => requests.includes(request), reason);
	}
}
