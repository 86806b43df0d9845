/**
 * Turns "this pile, then that one" into commands, and lights what is picked up and where it can go.
 * All that it knows of the rules is the server's list of legal moves.
 */

/** @import { Board } from "../../lib/board.js" */
/** @import { Room } from "../../lib/room.js" */
/** @import { Coach } from "./coach.js" */
/** @import { Move } from "./prediction.js" */
/** @import { Voice } from "./voice.js" */
/** @typedef {{command: string, choice?: number}} Sent `choice` is typed ahead, in case several groups fit */

import { cardsOf, FACE_DOWN } from "../../lib/board.js";
import { Refused } from "../../lib/connection.js";
import { preferences } from "../../lib/preferences.js";
import { sound } from "../../lib/sounds.js";
import { cardLabel, cardName, counted, isTouch, pileName, stepName } from "../../lib/words.js";
import { Burst } from "./burst.js";
import { listed, parse, predictedBoard } from "./prediction.js";

export const CHOICE_KEYS = "abce"; // as many as four kings may fit an empty pile, and d draws
const BOUNCE_MS = 250; // with one-tap moves, a double tap must not play the next card too

export class Hand {
	/** `cards` is null where the group is left to be worked out. @type {{source: string, cards: number | null} | null} */
	held = null;
	/** The groups that fit one target, largest first, until the player chooses. @type {Move[]} */
	choices = [];
	/** A hint's move, until any move is made. @type {string | null} */
	hinted = null;
	/** Counts the commands, so that an answer about an earlier board can be told. */
	commands = 0;
	burst = new Burst();
	/** @type {Sent[]} */
	#sent = [];
	/** The last tap on a pile. @type {{key: string, cards: number | null, atMs: number, hasPlayed: boolean} | null} */
	#tapped = null;
	#room;
	#board;
	#voice;
	#coach;

	/** @param {Room} room @param {Board} board @param {Voice} voice @param {Coach | null} coach */
	constructor(room, board, voice, coach) {
		this.#room = room;
		this.#board = board;
		this.#voice = voice;
		this.#coach = coach;
	}

	/** The move that the player is being pointed to. */
	get #pointed() {
		return this.#coach?.move ?? this.hinted;
	}

	/** None while a command is waiting, as the board in view is not the one that the next move will meet.
	 * @param {string} source @param {number | null} cards */
	#movesOf(source, cards) {
		const predicted = predictedBoard(this.#room);
		const moves = predicted && !predicted.waiting.length ? predicted.board.moves.map(parse) : [];
		return moves.filter((move) => move.source === source && (cards === null || move.cards === cards));
	}

	/** @param {Pick<Move, "source" | "cards">} move */
	#group({ source, cards }) {
		return this.#board.view ? cardsOf(this.#board.view, source).slice(-cards) : [];
	}

	/** The key of a pile is pressed. @param {string} key */
	press(key) {
		const { held } = this;
		if (key !== "f" && !this.#board.pile(key)) this.refuse(`This game has no ${pileName(key)}.`);
		else if (held?.source === key) this.#playObvious(key, held.cards);
		else if (held && key !== "w" && key !== "r") this.place(key);
		else if (key === "f") this.refuse("Pick a card up first, and then send it home.");
		else this.pick(key, null);
	}

	/** Answers "Which group?", perhaps before it is asked. @param {number} choice */
	choose(choice) {
		const last = this.#sent.at(-1);
		if (this.choices[choice]) {
			this.burst.end();
			this.send(this.choices[choice].text);
		} else if (last) last.choice = choice;
	}

	/** A pile is clicked, on the card that has `cards` - 1 others on it if on any.
	 * @param {string} key @param {number | null} cards */
	tap(key, cards) {
		const { held, choices } = this;
		// Other clicks are aimed at what the player sees. The stock is drummed on without looking.
		if (key === "d") return this.burst.swallows() || choices.length ? undefined : this.send("d");
		if (choices.length) {
			const chosen = choices.find((move) => move.source === key && move.cards <= (cards ?? 0));
			return chosen ? this.send(chosen.text) : this.drop();
		}
		// A finger easily lands on the card next to the one that it means, so a card with no move stands for its pile.
		const group = this.#movesOf(key, cards).length ? cards : null;
		const last = this.#tapped;
		const atMs = performance.now();
		if (last?.hasPlayed && last.key === key && atMs - last.atMs < BOUNCE_MS) return;
		const tapped = { key, cards, atMs, hasPlayed: false };
		this.#tapped = tapped;
		const take = () => {
			tapped.hasPlayed = this.#playsAtOnce(key, cards);
			return tapped.hasPlayed ? this.#playObvious(key, cards) : this.pick(key, group);
		};
		if (!held) return key === "f" ? undefined : take();
		if (held.source === key) {
			// The card's moves may have come between two taps, so it is the card that tells a double tap.
			const isAgain = last?.key === key && last.cards === cards;
			return group && group !== held.cards && !isAgain ? take() : this.#playObvious(key, group ?? held.cards);
		}
		const moves = this.#movesOf(held.source, held.cards);
		const isMeant = moves.some((move) => move.target === key) || this.#pointed?.startsWith(held.source + key);
		const secondThought = predictedBoard(this.#room)?.isExact && !isMeant && this.#movesOf(key, null).length > 0;
		if (key === "w" || key === "r" || secondThought) take();
		else this.place(key);
	}

	/** Whether a tap on a card is a whole move. @param {string} source @param {number | null} cards */
	#playsAtOnce(source, cards) {
		if (!preferences.oneTap || cards === null || this.#coach?.isGuiding) return false;
		const top = this.#group({ source, cards })[0];
		const mayHaveMoves = cards === 1 && top !== FACE_DOWN && !predictedBoard(this.#room)?.isExact;
		return mayHaveMoves || this.#movesOf(source, cards).length > 0;
	}

	/** @param {string} source @param {number | null} cards */
	pick(source, cards) {
		this.drop();
		this.held = { source, cards };
		const targets = new Set(this.#movesOf(source, cards).map((move) => pileName(move.target)));
		this.#voice.speak(`Picked up ${pileName(source)}. It can go to: ${[...targets].join(", ") || "nowhere"}.`);
		this.light();
	}

	/** Puts down what is held. A move that is not legal is sent too, since only the server can say why not.
	 * @param {string} target */
	place(target) {
		if (!this.held) return;
		const { source, cards } = this.held;
		if (cards !== null) return this.send(source + target + (cards > 1 ? `x${cards}` : ""));
		const fits = this.#fits(source, target);
		return fits.length > 1 && !this.#coach?.move ? this.#offer(fits) : this.send(`${source}${target}*`);
	}

	drop() {
		if (this.choices.length) this.#voice.say("");
		this.held = null;
		this.choices = [];
		this.light();
	}

	/** @param {string} typed */
	send(typed) {
		const predicted = predictedBoard(this.#room);
		const meant = (predicted?.isExact && listed(predicted.board, typed, true)) || typed;
		const command = this.#coach ? this.#coach.admit(meant) : meant;
		if (command === null) return this.refuse("Not that one yet: follow the guide's step.");
		this.hinted = null;
		this.commands++;
		this.drop();
		this.#voice.say("");
		this.#play({ command });
	}

	/** Says why something was not played, and plays no more of the keys that come with it. @param {string} reason */
	refuse(reason) {
		this.drop();
		this.burst.stop();
		this.#voice.say(reason, "refusal");
		sound("refusal");
	}

	/** @param {Sent} sent */
	async #play(sent) {
		this.#sent.push(sent);
		try {
			const moves = await this.#room.play(sent.command);
			const top = this.#room.view.board?.waste.at(-1);
			const said = sent.command === "d" && top ? `Drew the ${cardName(top)}` : moves.map(stepName).join("; ");
			if (!this.held) this.#voice.speak(said);
			this.#sent = this.#sent.filter((other) => other !== sent);
		} catch (refusal) {
			if (!(refusal instanceof Refused)) throw refusal;
			if (this.#sent.includes(sent)) this.#refused(sent, refusal);
		}
	}

	/** @param {Sent} sent @param {Refused} refusal */
	#refused(sent, refusal) {
		const [, ...behind] = this.#sent.splice(this.#sent.indexOf(sent));
		if (!this.#room.isPlaying) return;
		const cancelled = behind.length ? ` That cancels ${counted(behind.length, "later move")}.` : "";
		const { source, target } = parse(sent.command);
		const fits = refusal.code === "ambiguous_move" ? this.#fits(source, target) : [];
		const chosen = fits[sent.choice ?? -1];
		if (chosen) for (const again of [{ command: chosen.text }, ...behind]) this.#play({ ...again });
		else if (fits.length) {
			this.burst.stop();
			this.#offer(fits, cancelled);
		} else {
			if (refusal.code === "illegal_move") this.#coach?.wasRefused();
			this.refuse(refusal.message + cancelled);
		}
	}

	/** Marks the cards in hand and the piles that would take them, and any move that is pointed to. */
	light() {
		const board = this.#board;
		for (const lit of board.element.querySelectorAll(".held, .target, .source, .pointed")) {
			lit.classList.remove("held", "target", "source", "pointed");
			lit.removeAttribute("data-choice");
		}
		/** @param {Move} move */
		const landing = (move) => board.pile(move.target === "f" ? this.#group(move)[0]?.charAt(1) : move.target);
		const { held, choices } = this;
		if (held) board.pile(held.source)?.classList.add("source");
		const moves = held ? this.#movesOf(held.source, held.cards) : choices;
		const lifted = held ? [...moves, { source: held.source, cards: held.cards ?? 1 }] : moves;
		for (const card of lifted.flatMap((move) => this.#group(move))) board.face(card)?.classList.add("held");
		for (const [index, move] of moves.entries()) {
			landing(move)?.classList.add("target");
			if (!held) board.face(this.#group(move)[0])?.setAttribute("data-choice", CHOICE_KEYS[index]);
		}
		const pointed = this.#pointed;
		if (pointed === "d") board.pile("d")?.classList.add("pointed");
		else if (pointed && pointed !== "sweep") {
			const move = parse(pointed);
			for (const marked of [board.face(this.#group(move)[0]), landing(move)]) marked?.classList.add("pointed");
		}
	}

	/** @param {string} source @param {number | null} cards */
	#playObvious(source, cards) {
		const moves = cards === null ? [] : this.#movesOf(source, cards);
		const move = moves.find(({ text }) => text === this.hinted) ?? moves[0];
		// While an answer is awaited, a single card may have a way home that is not listed yet.
		const isSure = predictedBoard(this.#room)?.isExact || cards !== 1;
		this.send((isSure && move?.text) || `${source}*`);
	}

	/** @param {string} source @param {string} target */
	#fits(source, target) {
		const fits = this.#movesOf(source, null).filter((move) => move.target === target);
		return fits.sort((a, b) => b.cards - a.cards);
	}

	/** Asks which group is meant, and waits for the answer. @param {Move[]} fits */
	#offer(fits, more = "") {
		this.held = null;
		this.choices = fits;
		const cards = fits.map((move) => cardLabel(this.#group(move)[0]));
		const keys = cards.map((card, index) => `${CHOICE_KEYS[index]} for the ${card}`).join(", ");
		const how = isTouch() ? `Tap the ${cards.join(" or the ")}.` : `Click it, or press ${keys}, or Esc for neither.`;
		this.#voice.say(`Which group? ${how}${more}`, "question");
		this.light();
	}
}
