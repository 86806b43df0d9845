/** A connection that outlives its sockets: it redials, resumes and resends until it is closed. */

/** @import { AnyMessage, Unsent } from "wire" */
/** @typedef {(request: Unsent) => Promise<AnyMessage>} Ask */
/** @typedef {{request: Unsent, resolve: (answer: AnyMessage) => void, reject: (error: Refused) => void}} Asked */
/**
 * @typedef {object} Owner
 * @property {(ask: Ask) => Promise<void>} greet runs first on every socket
 * @property {(message: AnyMessage, request?: Unsent) => void} hear gets each message, with its request if any
 * @property {() => void} changed
 */

const SIGNED_OUT = 4004;
const MAX_UNANSWERED = 256;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 3000;
const STEADY_MS = 3000; // a socket that lasted this long resets the pause
// A page cannot ping. It asks something when the line is quiet, and leaves a socket that does not answer.
const QUIET_MS = 20_000;
const QUIET_IN_PLAY_MS = 2000;
const ANSWER_MS = 6000;

export const WAITING = "The server is waiting for its store.";

export class Refused extends Error {
	/** @param {string} code @param {string} message */
	constructor(code, message) {
		super(message);
		this.code = code;
	}

	/** Whether the same request may do better later. */
	get isPassing() {
		return ["unavailable", "limit", "lost"].includes(this.code);
	}
}

const lost = () => new Refused("lost", "The connection was lost.");

export class Connection {
	/** @type {"connecting" | "connected" | "reconnecting" | "closed"} */
	state = "closed";
	/** Why it is closed, or why the last try failed. @type {Refused | null} */
	error = null;
	#owner;
	/** @type {WebSocket | null} */
	#socket = null;
	/** Sent again on each new socket. @type {Map<number, Asked>} */
	#unanswered = new Map();
	/** For this socket alone. @type {Map<number, Asked>} */
	#passing = new Map();
	#lastId = 0;
	#pauseMs = 0;
	#connectedAt = Number.POSITIVE_INFINITY;
	#timer = 0;
	#probing = false;
	/** @type {AbortController | null} */
	#knock = null;

	/** @param {Owner} owner */
	constructor(owner) {
		this.#owner = owner;
		addEventListener("online", () => this.state === "reconnecting" && this.#redial());
		addEventListener("offline", () => this.state === "connected" && this.#lose());
	}

	/** Starts on a new socket at once. */
	dial() {
		this.#hangUp();
		if (this.state !== "reconnecting") {
			this.error = null;
			this.#become("connecting");
		}
		const socket = new WebSocket(`${location.origin.replace("http", "ws")}/`, "impatience.v1.json");
		this.#socket = socket;
		socket.onopen = () => this.#attach(socket);
		socket.onmessage = ({ data }) => this.#deliver(JSON.parse(data));
		socket.onclose = ({ code, reason }) => {
			if (code < 4000 || code >= 4100) this.#lose();
			else this.close(new Refused(code === SIGNED_OUT ? "signed_out" : "closed", reason || "The server hung up."));
		};
		this.#after(2 * ANSWER_MS, () => this.#lose());
	}

	/** @param {Refused} error */
	close(error) {
		this.#hangUp();
		this.error = error;
		this.withdraw(() => true, error);
		this.#become("closed");
	}

	/** Sends a request, now and again on each new socket until it is answered. @type {Ask} */
	send(request) {
		if (this.state === "closed" && this.error) return Promise.reject(this.error);
		if (this.#unanswered.size >= MAX_UNANSWERED) {
			return Promise.reject(new Refused("limit", "Too many requests are waiting for the server."));
		}
		const answer = this.#expect(this.#unanswered, request);
		if (this.state === "connected") {
			this.#write(this.#lastId, request);
			if (this.#unanswered.size === 1) this.#watch();
		}
		return answer;
	}

	/** Fails requests here and now. They are not sent again, and their answers are passed over.
	 * @param {(request: Unsent) => boolean} which @param {Refused} error */
	withdraw(which, error) {
		for (const [id, { request, reject }] of this.#unanswered) {
			if (!which(request)) continue;
			this.#unanswered.delete(id);
			reject(error);
		}
	}

	/** Firefox holds each dial back for longer the more have failed, so none is made until the server answers. */
	async #redial() {
		this.#hangUp();
		const knock = new AbortController();
		this.#knock = knock;
		this.#after(ANSWER_MS, () => this.#lose());
		const reply = await fetch("/healthz", { cache: "no-store", signal: knock.signal }).catch(() => null);
		if (knock.signal.aborted) return;
		// A proxy answers 5xx for a server that is not there.
		if (reply && reply.status < 500) this.dial();
		else this.#lose();
	}

	/** @param {WebSocket} socket */
	async #attach(socket) {
		try {
			await this.#owner.greet((request) => (socket === this.#socket ? this.#ask(request) : Promise.reject(lost())));
		} catch (error) {
			if (!(error instanceof Refused)) throw error;
			if (socket !== this.#socket) return;
			return error.isPassing ? this.#lose(error) : this.close(error);
		}
		if (socket !== this.#socket) return;
		for (const [id, { request }] of this.#unanswered) this.#write(id, request);
		this.#connectedAt = performance.now();
		this.error = null;
		this.#watch();
		this.#become("connected");
	}

	/** @type {Ask} */
	#ask(request) {
		const answer = this.#expect(this.#passing, request);
		this.#write(this.#lastId, request);
		return answer;
	}

	/** @param {Map<number, Asked>} book @param {Unsent} request @returns {Promise<AnyMessage>} */
	#expect(book, request) {
		return new Promise((resolve, reject) => book.set(++this.#lastId, { request, resolve, reject }));
	}

	/** @param {number} id @param {Unsent} request */
	#write(id, request) {
		this.#socket?.send(JSON.stringify({ ...request, id }));
	}

	/** @param {AnyMessage} message */
	#deliver(message) {
		const id = "id" in message ? message.id : null;
		const asked = id === null ? null : (this.#unanswered.get(id) ?? this.#passing.get(id));
		if (id !== null) {
			this.#unanswered.delete(id);
			this.#passing.delete(id);
		}
		this.#probing = false;
		if (this.state === "connected") this.#watch();
		if (message.type === "refused") asked?.reject(new Refused(message.code, message.message));
		else asked?.resolve(message);
		if (asked || id === null) this.#owner.hear(message, asked?.request);
	}

	#watch() {
		if (this.#probing) return;
		this.#after(this.#unanswered.size ? QUIET_IN_PLAY_MS : QUIET_MS, () => {
			this.#probing = true;
			this.#ask({ type: "ping" }).catch(() => {}); // a refusal is a sign of life too
			this.#after(ANSWER_MS, () => this.#lose());
		});
	}

	/** @param {Refused | null} error */
	#lose(error = null) {
		if (performance.now() - this.#connectedAt > STEADY_MS) this.#pauseMs = 0;
		this.#hangUp();
		this.#after(this.#pauseMs * (0.5 + Math.random() / 2), () => this.#redial());
		this.#pauseMs = Math.min(Math.max(this.#pauseMs * 1.6, FIRST_PAUSE_MS), LONGEST_PAUSE_MS);
		this.error = error;
		this.#become("reconnecting");
	}

	#hangUp() {
		clearTimeout(this.#timer);
		this.#knock?.abort();
		if (this.#socket) {
			this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
			this.#socket.close();
		}
		this.#socket = null;
		this.#probing = false;
		this.#connectedAt = Number.POSITIVE_INFINITY;
		for (const { reject } of this.#passing.values()) reject(lost());
		this.#passing.clear();
	}

	/** @param {number} ms @param {() => void} act */
	#after(ms, act) {
		clearTimeout(this.#timer);
		this.#timer = setTimeout(act, ms);
	}

	/** @param {Connection["state"]} state */
	#become(state) {
		this.state = state;
		this.#owner.changed();
	}
}
