/** A connected player: who they are, their room, their tournament and the queue they wait in. Fires `change`. */

/** @import { AnyMessage, Offer, PlayerView, Requeue, TournamentView, Unsent, VariantId, Welcome } from "wire" */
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
	"practise",
	"add_bot",
	"kick",
	"say",
	"claim_name",
	"report",
	"moderate",
	"create_tournament",
];
const AGAIN_MS = 1500;

const freshKey = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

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
	/** @type {{variant: VariantId, offer?: Offer, matched?: string, isLost?: boolean} | null} */
	queue = null;
	/** For showing. @type {string[]} */
	notices = [];
	/** The server's advice to queue again, until a page takes it. @type {Requeue | null} */
	requeue = null;
	/** Lets this page's connection stand beside those of the player's other tabs. */
	#client = freshKey();
	#code;
	/** A page stays the player that it opened as, whatever other tabs do. @type {string | undefined} */
	#token;
	#serverWaits = false;
	/** Why a request that is insisted on has no answer yet. @type {Refused | null} */
	#delay = null;
	/** @type {{name: string, settle: (refusal?: Refused) => void} | null} */
	#renaming = null;
	/** @type {Promise<Refused | undefined> | undefined} */
	#renamed;

	/** @param {Identity} identity @param {string} [code] a link code or a recovery key, in place of a token */
	constructor(identity = Identity.ofTab(), code = undefined) {
		super();
		this.identity = identity;
		this.#code = code;
		this.connection = new Connection({
			greet: (ask) => this.#greet(ask),
			hear: (message, request) => this.#hear(message, request),
			changed: () => this.#connectionChanged(),
		});
		addEventListener("pagehide", () => this.rest());
		this.connection.dial();
	}

	/** Why the connection has ended, if it has and the player did not end it. */
	get error() {
		return this.connection.state === "closed" && this.connection.error?.code !== "resting"
			? this.connection.error
			: null;
	}

	/** A sentence for as long as the connection is not well. */
	get trouble() {
		if (this.error) return this.error.message;
		if (this.connection.state === "reconnecting" && !this.connection.error) return "Connection lost. Reconnecting…";
		if (this.#serverWaits && this.room?.isPlaying) return `${WAITING} Your moves are held, not lost.`;
		const refusal = this.connection.state === "reconnecting" ? this.connection.error : this.#delay;
		if (this.#serverWaits || refusal?.code === "unavailable") return `${WAITING} This page will carry on by itself.`;
		return refusal?.message ?? null;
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
		const answer = await this.connection.send(
			KEYED.includes(request.type) ? Object.assign(request, { key: freshKey() }) : request,
		);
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
				if (!(refusal instanceof Refused && refusal.code === "unavailable")) throw refusal;
				this.#delay = refusal;
				this.changed();
				await new Promise((resume) => setTimeout(resume, AGAIN_MS));
			} finally {
				this.#delay = null;
			}
		}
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
		this.changed();
	}

	/** @param {Ask} ask */
	async #greet(ask) {
		await this.#hello(ask);
		const room = this.room;
		if (room && !room.removed) {
			await this.#reenter(ask, room);
		}
		if (this.tournament) {
			await ask({ type: "watch_tournament", tournament: this.tournament.view.code }).catch((refusal) => {
				if (refusal.isPassing) throw refusal;
				this.notices.push(refusal.message);
			});
		}
		if (this.queue && !this.queue.matched && !this.queue.isLost)
			await ask({ type: "queue", variant: this.queue.variant });
	}

	/** A player whose seat has gone while they were away stays on as a spectator.
	 * @param {Ask} ask @param {Room} room @returns {Promise<void>} */
	async #reenter(ask, room) {
		try {
			await ask(room.seated ? { type: "join", room: room.code, resume: true } : { type: "watch", room: room.code });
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
			renaming?.settle(notice ? new Refused("name_taken", notice) : undefined);
		} catch (refusal) {
			if (!(refusal instanceof Refused) || refusal.isPassing) throw refusal;
			if (refusal.code === "bad_token" && token) {
				if (this.identity.kept.token === token) this.identity.forget();
				this.#token = undefined;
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
		if (notice) this.notices.push(notice);
	}

	/** @param {PlayerView} player */
	#become({ id, name, claimed, moderator }) {
		Object.assign(this, { id, name, claimed, moderator });
		if (this.identity.kept.token === this.#token) this.identity.keep({ id, name });
	}

	/** @param {AnyMessage} message @param {Unsent} [request] */
	#hear(message, request) {
		if (request?.type === "play") this.room?.settle(request, message);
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
		} else if (message.type === "matched" && this.queue) this.queue.matched = message.room;
		else if (message.type === "offer" && this.queue) this.queue.offer = message;
		else if (message.type === "requeue") this.requeue = message;
		else if (message.type === "unqueued" && this.queue) {
			this.queue.isLost = true;
			this.notices.push(message.message);
		} else if (message.type === "notice") this.notices.push(message.message);
		else if (message.type === "waiting") this.#serverWaits = message.waiting;
		else if ("room" in message && message.room === this.room?.code) this.room.hear(message);
		this.changed();
	}
}
