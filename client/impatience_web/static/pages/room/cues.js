/** Marks the turns of a room's life: calls a player who is away, closes what is no longer true, cheers a win. */

/** @import { Room } from "../../lib/room.js" */

import { call } from "../../lib/calling.js";
import { sound } from "../../lib/sounds.js";
import { celebrate } from "./celebration.js";

/** @param {Room} room */
function momentOf({ view, racer, isPlaying, removed, seated }) {
	const { phase, verdict, waiting } = view;
	return {
		stage: removed ? "out" : isPlaying ? "playing" : phase,
		isMatched: seated && waiting?.reason === "ready" && waiting.until_at_ms !== null,
		hasWon: racer !== undefined && verdict?.cheers === true,
	};
}

export class Cues {
	#room;
	#last;

	/** @param {Room} room */
	constructor(room) {
		this.#room = room;
		this.#last = { ...momentOf(room), isMatched: false };
	}

	follow() {
		const [was, now] = [this.#last, momentOf(this.#room)];
		this.#last = now;
		if (now.isMatched && !was.isMatched) call("Match found");
		if (now.hasWon && !was.hasWon) celebrate();
		if (now.stage === was.stage) return;
		if (now.stage === "countdown" && this.#room.seated) call("Your race is starting");
		if (now.stage === "playing") {
			sound("go");
			if (was.stage !== "countdown") call("Your race is on");
		}
		// The rules and the queue stay true, so they close only to let the cards be seen.
		const untrue = now.stage === "playing" ? "dialog" : "dialog:not(.help, .lasting)";
		for (const box of document.querySelectorAll(untrue)) /** @type {HTMLDialogElement} */ (box).close();
	}
}
