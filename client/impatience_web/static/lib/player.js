/** A connected player: who they are, their room, their tournament and the queue they wait in. Fires `change`,
 * and `notice` for each one from the server. */

/** @import { AnyMessage, News, MatchResult, Offer, PlayerView, Requeue, TournamentCall, TournamentView, Unsent, VariantId, Welcome } from "wire" */
/** @import { Ask } from "./connection.js" */
/** @typedef {{view: TournamentView, clockOffsetMs: number}} Followed */

import { Connection, Refused, WAITING } from "./connection.js";
import { Identity } from "./identity.js";
import { Room } from "./room.js";
import { isForgetful } from "./storage.js";

/** The requests that need a key, by which the server tells one that is sent again from a new one. */
const KEYED = [
	"create",
	"race_ghost",
	"play_daily",
	"time_trial",
	"practise",
	"add_bot",
	"kick",
	"say",
	"claim_name",
	"report",
	"moderate",
	"create_tournament",
	"play_round",
];
/** The requests that need the server's database, and are sent again while it is down. */
const RETRIED = ["claim_name", "queue", "play_daily", "play_round"];
const AGAIN_MS = 1500;
export const RETRY_MS = 60_000;

const freshKey = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

export const IF_IT_IS_YOURS = `If you claimed it on another device, bring your player here at ${location.host}/link.`;
const GAVE_UP = "The server is still waiting for its store. Try again in a while.";
const FORGETFUL = "This browser keeps nothing for this site, so your player lasts only as long as this tab.";

/** What this browser is called in the player's list of devices. Each names those that it descends from too. */
function device() {
	/** @param {Record<string, string>} names by their marks */
	const first = (names) => Object.entries(names).find(([mark]) => navigator.userAgent.includes(mark))?.[1];
	const browser = first({ Firefox: "Firefox", Edg: "Edge", Chrome: "Chrome", Safari: "Safari" }) ?? "A browser";
	const system = first({
		Android: "Android",
		iPhone: "iPhone",
		iPad: "iPad",
		Mac: "macOS",
		Win: "Windows",
		Linux: "Linux",
	});
	return system ? `${browser} on ${system}` : browser;
}

/** In a changed list, a number stands for that line of the list before.
 * @param {News} news @param {Partial<import("wire").NewsChange>} change @returns {News} */
function withChange(news, { counts, rooms, tournaments, results }) {
	/** @template {object} Line @param {Line[]} old @param {(Line | number)[] | null} [lines] */
	const restored = (old, lines) => lines?.map((line) => (typeof line === "number" ? old[line] : line)) ?? old;
	return {
		counts: counts ?? news.counts,
		rooms: restored(news.rooms, rooms),
		tournaments: restored(news.tournaments, tournaments),
		results: restored(news.results, results),
	};
}

export class Player extends EventTarget {
	id = "";
	name = "";
	claimed = false;
	moderator = false;
	/** Where others find this server. */
	site = location.origin;
	/** @type {Room | null} */
	room = null;
	/** @type {Followed | null} */
	tournament = null;
	/** From a tournament that this page does not follow. @type {TournamentCall | null} */
	called = null;
	/** Whether the tournament's news is to have every line of its table. */
	#wantsWhole = false;
	/** @type {{variant: VariantId, wait_s: number, offer?: Offer, matched?: string, isLost?: boolean} | null} */
	queue = null;
	/** Quick matches that were decided elsewhere, by race, until dismissed. @type {Map<string, MatchResult>} */
	results = new Map();
	/** What is happening on the server, from `followNews` on. @type {News | null} */
	news = null;
	#followsNews = false;
	/** For showing. @type {string[]} */
	notices = [];
	/** The server's advice to queue again, until a page takes it. @type {Requeue | null} */
	requeue = null;
	/** Whether the page offers “Try again”, so that its first sign-in may give up. An overlay does not. */
	isAttended = false;
	/** Lets this page's connection stand beside those of the player's other tabs. */
	#client = freshKey();
	#code;
	/** A page is one player for as long as it lives. It reloads to become another. @type {string | undefined} */
	#token;
	#serverWaits = false;
	/** When the server first refused this page's first sign-in as unavailable. @type {number | undefined} */
	#refusedAt;
	/** Why a request that is insisted on has no answer yet. @type {Refused | null} */
	#delay = null;
	/** @type {{name: string, settle: (refusal?: Refused) => void} | null} */
	#renaming = null;
	/** @type {Promise<Refused | undefined> | undefined} */
	#renamed;

	/** @param {string} [code] a link code or a recovery key, for a player other than the tab's own */
	constructor(code = undefined) {
		super();
		this.identity = code === undefined ? Identity.ofTab() : Identity.spare();
		this.#code = code;
		this.connection = new Connection({
			greet: (ask) => this.#greet(ask),
			hear: (message, request) => this.#hear(message, request),
			changed: () => this.#connectionChanged(),
		});
		addEventListener("pagehide", () => this.rest());
		if (code === undefined) this.#followTab();
		this.connection.dial();
	}

	/** Why the connection has ended, if it has and the player did not end it. */
	get error() {
		return this.connection.state === "closed" && this.connection.error?.code !== "resting"
			? this.connection.error
			: null;
	}

	/** A sentence for as long as the connection is not well. */
	get problem() {
		if (this.error) return this.error.message;
		if (this.connection.state === "reconnecting" && !this.connection.error) return "Connection lost. Reconnecting…";
		if (this.#serverWaits && this.room?.isPlaying) return `${WAITING} Your moves are held, not lost.`;
		const refusal = this.connection.state === "reconnecting" ? this.connection.error : this.#delay;
		if (this.#serverWaits || refusal?.code === "unavailable") return `${WAITING} This page will carry on by itself.`;
		return refusal?.message ?? null;
	}

	/** Starts or stops keeping `news` current. @param {boolean} follows */
	followNews(follows) {
		this.#followsNews = follows;
		if (this.connection.state !== "connected") return; // the next greeting asks
		this.#later(this.connection.send({ type: follows ? "follow_news" : "unfollow_news" }));
	}

	/** Hangs up. A seat is kept. */
	rest() {
		this.connection.close(new Refused("resting", "This page is not connected."));
	}

	/**
	 * @template {AnyMessage["type"]} T
	 * @param {Unsent} request @param {T} expected
	 */
	async ask(request, expected) {
		if (KEYED.includes(request.type)) Object.assign(request, { key: freshKey() });
		const answer = await (RETRIED.includes(request.type)
			? this.#retry(request, RETRY_MS)
			: this.connection.send(request));
		if (answer.type !== expected) throw new Refused("malformed", "The server gave an answer of the wrong type.");
		return /** @type {Extract<AnyMessage, {type: T}>} */ (answer);
	}

	/**
	 * Asks for something that the page cannot do without, until the server is able to answer.
	 * @template {AnyMessage["type"]} T
	 * @param {Unsent} request @param {T} expected
	 */
	async insist(request, expected) {
		for (;;) {
			try {
				return await this.ask(request, expected);
			} catch (refusal) {
				await this.#pause(refusal);
			}
		}
	}

	/** Sends a request until the server is able to answer, or `forMs` have passed.
	 * @param {Unsent} request @param {number} forMs @returns {Promise<AnyMessage>} */
	async #retry(request, forMs) {
		const [endsAt, queue] = [Date.now() + forMs, this.queue];
		for (;;) {
			try {
				return await this.connection.send(request);
			} catch (refusal) {
				if (Date.now() > endsAt) throw refusal;
				await this.#pause(refusal);
			}
			// The player may have left the queue during the pause.
			if (request.type === "queue" && this.queue !== queue) {
				this.changed();
				return { type: "done", id: 0 };
			}
		}
	}

	/** Waits a moment, with the reason on show, if the server is unavailable. Throws any other refusal.
	 * @param {unknown} refusal */
	async #pause(refusal) {
		if (!(refusal instanceof Refused && refusal.code === "unavailable")) throw refusal;
		this.#delay = refusal;
		this.changed();
		await new Promise((resume) => setTimeout(resume, AGAIN_MS));
		this.#delay = null;
	}

	/** Only a hello sets a name, so this redials. A blank keeps the present name. @param {string} typed */
	async rename(typed) {
		const name = typed.trim();
		if (!name || name === this.name) return;
		if (this.error) throw this.error;
		if (this.#renaming?.name !== name) {
			this.#renaming?.settle();
			this.#renamed = new Promise((settle) => {
				this.#renaming = { name, settle };
				this.connection.dial();
			});
		}
		const refusal = await this.#renamed;
		if (refusal) throw refusal;
	}

	changed() {
		this.dispatchEvent(new Event("change"));
	}

	#connectionChanged() {
		const { state, error } = this.connection;
		if (state === "closed" && error) {
			this.#renaming?.settle(error);
			this.#renaming = null;
		}
		if (state === "closed" && error?.code === "signed_out") {
			this.identity.signOut(this.#token);
			location.reload();
		}
		if (state === "reconnecting" && error?.code === "unavailable" && !this.id && this.isAttended) {
			this.#refusedAt ??= Date.now();
			if (Date.now() - this.#refusedAt > RETRY_MS) {
				this.#refusedAt = undefined;
				return this.connection.close(new Refused("unavailable", GAVE_UP));
			}
		}
		this.changed();
	}

	/** Reloads when another tab links, recovers, signs out or picks a new default. A race is finished first. */
	#followTab() {
		let isReplaced = false;
		const leave = () => {
			if (!isReplaced || this.room?.isPlaying) return;
			isReplaced = false;
			this.rest();
			location.reload();
		};
		const check = () => {
			const [own, tabs] = [this.identity.kept.token, Identity.ofTab().kept.token];
			isReplaced = this.#token !== undefined && (tabs ?? own) !== this.#token;
			leave();
		};
		addEventListener("storage", check);
		document.addEventListener("visibilitychange", () => document.hidden || check());
		this.addEventListener("change", leave);
	}

	/** @param {Ask} ask */
	async #greet(ask) {
		await this.#hello(ask);
		const room = this.room;
		if (room && !room.removed) {
			await this.#reenter(ask, room);
		}
		if (this.tournament) {
			const tournament = this.tournament.view.code;
			const watch = /** @type {const} */ ({ type: "watch_tournament", tournament, whole: this.#wantsWhole });
			await ask(watch).catch((refusal) => {
				if (refusal.code === "unavailable")
					this.#later(this.insist(watch, "tournament")); // a race does not wait
				else if (refusal.isPassing) throw refusal;
				else this.notices.push(refusal.message);
			});
		}
		if (this.queue && !this.queue.matched && !this.queue.isLost)
			await ask({ type: "queue", variant: this.queue.variant, wait_s: this.queue.wait_s });
		if (this.#followsNews) this.#later(this.connection.send({ type: "follow_news" }));
	}

	/** Shows the refusal of a request that nothing waits for. @param {Promise<unknown>} answer */
	#later(answer) {
		answer.catch((refusal) => {
			this.notices.push(refusal.message);
			this.changed();
		});
	}

	/** A player whose seat has gone while they were away stays on as a spectator.
	 * @param {Ask} ask @param {Room} room @returns {Promise<void>} */
	async #reenter(ask, room) {
		try {
			const { race, n } = room.view;
			if (room.seated) await ask({ type: "join", room: room.code, resume: true, race: race?.id, n });
			else await ask({ type: "watch", room: room.code });
		} catch (refusal) {
			if (!(refusal instanceof Refused) || refusal.isPassing) throw refusal;
			if (!room.seated || refusal.code === "moved") return room.remove(refusal);
			room.unseat(refusal);
			return this.#reenter(ask, room);
		}
	}

	/** @param {Ask} ask @returns {Promise<void>} */
	async #hello(ask) {
		const code = this.#code;
		const token = code ? undefined : (this.#token ?? this.identity.kept.token);
		const renaming = this.#renaming;
		try {
			const welcome = await ask({
				type: "hello",
				token,
				code,
				name: renaming?.name,
				client: this.#client,
				device: device(),
			});
			this.#code = undefined;
			// A name that cannot be had does not fail the hello. The notice says why.
			const notice = welcome.type === "welcome" && welcome.notice;
			if (this.#renaming === renaming) this.#renaming = null;
			renaming?.settle(notice ? new Refused("name_taken", `${notice} ${IF_IT_IS_YOURS}`) : undefined);
		} catch (refusal) {
			if (!(refusal instanceof Refused) || refusal.isPassing) throw refusal;
			if (refusal.code === "bad_token" && token) {
				if (this.#token) throw new Refused("signed_out", "This browser is signed out.");
				this.identity.signOut(token);
			} else if (renaming) {
				this.#renaming = null;
				renaming.settle(refusal);
			} else throw refusal;
			return this.#hello(ask);
		}
	}

	/** @param {Welcome} welcome */
	#welcomed({ player, token, public_url, notice }) {
		const kept = this.identity.kept.token;
		// Tabs that open together on a first visit are each given a player. All take the one that was kept first.
		if (!this.#token && kept && kept !== token) return this.connection.dial();
		if (!kept || kept === token) this.identity.keep({ token });
		if (!this.#token && !kept && isForgetful()) this.notices.push(FORGETFUL);
		this.#token = token;
		this.#become(player);
		this.site = public_url?.replace(/^ws/, "http").replace(/\/$/, "") ?? location.origin;
		this.#serverWaits = false;
		this.called = null;
		if (notice && !this.#renaming) this.notices.push(notice);
	}

	/** @param {PlayerView} player */
	#become({ id, name, claimed, moderator }) {
		Object.assign(this, { id, name, claimed, moderator });
		if (this.identity.kept.token === this.#token) this.identity.keep({ id, name });
	}

	/** @param {AnyMessage} message @param {Unsent} [request] */
	#hear(message, request) {
		if (request?.type === "play") this.room?.settle(request, message);
		else if (message.type === "done" && request?.type === "delete_me")
			this.rest(); // before it is signed out
		else if (message.type === "welcome") this.#welcomed(message);
		else if (message.type === "you" || message.type === "you_changed") this.#become(message.player);
		else if (message.type === "entered") {
			if (this.room?.code !== message.view.code || this.room.removed) this.room = new Room(this, message.view);
			this.room.replace(message.view);
			if (request?.type !== "watch") {
				this.room.seated = true;
				this.identity.keep({ room: this.room.code });
			}
		} else if (
			message.type === "tournament_changed" ||
			(message.type === "tournament" && request?.type !== "get_tournament")
		) {
			this.tournament = { view: message.view, clockOffsetMs: message.view.now_ms - performance.now() };
			if (request?.type === "watch_tournament") this.#wantsWhole = request.whole ?? false;
		} else if (message.type === "tournament_call") {
			if (message.room || message.tournament === this.called?.tournament) this.called = message.room ? message : null;
		} else if (message.type === "matched" && this.queue) this.queue.matched = message.room;
		else if (message.type === "offer" && this.queue) this.queue.offer = message;
		else if (message.type === "match_result") this.results.set(message.race.race, message);
		else if (message.type === "requeue") this.requeue = message;
		else if (message.type === "unqueued" && this.queue) {
			this.queue.isLost = true;
			this.notices.push(message.message);
		} else if (message.type === "notice") {
			this.notices.push(message.message);
			this.dispatchEvent(new Event("notice"));
		} else if (message.type === "news") this.news = message.news;
		else if (message.type === "news_changed" && this.news) this.news = withChange(this.news, message.change);
		else if (message.type === "waiting") this.#serverWaits = message.waiting;
		else if ("room" in message && message.room === this.room?.code) this.room.hear(message);
		this.changed();
	}
}
