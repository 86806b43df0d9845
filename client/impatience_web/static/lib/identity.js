/** The players that this browser keeps. Every tab is the default one, unless it has been asked to be another. */

/** `signedOutOf` names the player that this one replaced, until the visitor has taken note.
 * @typedef {{token?: string, id?: string, name?: string, room?: string, signedOutOf?: string}} Kept */

import { Refused } from "./connection.js";
import { load, save } from "./storage.js";

const MAX_PLAYERS = 16;
const DEFAULT_KEY = "impatience.v1.default";
const CHOSEN_KEY = "impatience.v1.chosen";

/** @param {number} slot */
const keyOf = (slot) => `impatience.v1.player.${slot}`;

export class Identity {
	/** Put back if storage is erased while the page is open. @type {Kept} */
	#last = {};

	/** @param {number} slot */
	constructor(slot) {
		this.slot = slot;
	}

	static get #slots() {
		return Array.from({ length: MAX_PLAYERS }, (_, slot) => new Identity(slot));
	}

	static get all() {
		return Identity.#slots.filter((identity) => identity.kept.token);
	}

	static get usual() {
		const slot = load("localStorage", DEFAULT_KEY);
		return Identity.#slots.find((identity) => identity.slot === slot) ?? new Identity(0);
	}

	static ofTab() {
		const slot = load("sessionStorage", CHOSEN_KEY);
		return Identity.#slots.find((identity) => identity.slot === slot) ?? Identity.usual;
	}

	/** A place for one more player. */
	static spare() {
		const spare = Identity.#slots.find((identity) => !identity.kept.token);
		if (!spare) throw new Refused("limit", `This browser keeps ${MAX_PLAYERS} players already. Forget one first.`);
		return spare;
	}

	/** It is read afresh each time, since other tabs write it too. @returns {Kept} */
	get kept() {
		const stored = load("localStorage", keyOf(this.slot));
		if (!stored && this.#last.token) save("localStorage", keyOf(this.slot), this.#last);
		const { token, id, name, room, signedOutOf } = stored ?? this.#last;
		/** @param {unknown} value */
		const word = (value) => (typeof value === "string" && value.length <= 128 ? value : undefined);
		this.#last = {
			token: word(token),
			id: word(id),
			name: word(name),
			room: word(room),
			signedOutOf: word(signedOutOf),
		};
		return this.#last;
	}

	/** @param {Kept} changes */
	keep(changes) {
		this.#last = { ...this.kept, ...changes };
		save("localStorage", keyOf(this.slot), this.#last);
	}

	forget() {
		this.keep({ token: undefined, id: undefined, name: undefined, room: undefined, signedOutOf: undefined });
	}

	/** Drops a token that no longer works, unless another tab has already. @param {string | undefined} token */
	signOut(token) {
		const { token: kept, name = "your player" } = this.kept;
		if (kept !== token) return;
		this.forget();
		this.keep({ signedOutOf: name });
	}

	useInTab() {
		save("sessionStorage", CHOSEN_KEY, this.slot);
	}

	useAlways() {
		save("localStorage", DEFAULT_KEY, this.slot);
		save("sessionStorage", CHOSEN_KEY, null);
	}
}
