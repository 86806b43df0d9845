/** The racer's own table: their board, the moves that are waiting, and what they can do besides move cards. */

/** @import { BoardView } from "wire" */
/** @import { Player } from "../../lib/player.js" */
/** @import { Room } from "../../lib/room.js" */
/** @import { Coach } from "./coach.js" */

import { sentence, toast } from "../../lib/banner.js";
import { Board, cardsHome } from "../../lib/board.js";
import { button, confirmFirst, dialog, el, isTyping, redraw, svg, write } from "../../lib/dom.js";
import { preferences, switches } from "../../lib/preferences.js";
import { sound } from "../../lib/sounds.js";
import { isTouch, stepName } from "../../lib/words.js";
import { Hand } from "./hand.js";
import { followKeys } from "./keys.js";
import { followPointer } from "./pointer.js";
import { predictedBoard } from "./prediction.js";
import { Voice } from "./voice.js";

const HELD_UP_MS = 600; // a move that is shown is said to be waiting too, once no answer has come for this long
const WAITING_NAMED = 4;
const SLIDERS = "M2 5h8m4 0h4M2 15h4m4 0h8M12 3a2 2 0 1 0 .01 0M8 13a2 2 0 1 0 .01 0";

/** @param {() => void} close what to do once they are set */
function settingsButton(close) {
	const click = () => {
		const done = button("Done", () => box.close(), { class: "primary" });
		const box = dialog("Table settings", switches(), el("div", "row end", done));
		box.addEventListener("close", close);
	};
	const icon = svg("svg", { viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: SLIDERS }));
	return el("button", { type: "button", class: "settings", "aria-label": "Table settings", click }, icon);
}

export class Table {
	#player;
	#room;
	#coach;
	#showRules;
	#board = new Board("Your board", true);
	#voice = new Voice();
	#hand;
	#waiting = el("p", { class: "waiting", role: "status" });
	#sweep = button("Sweep", () => this.#hand.send("sweep"), { class: "sweep", title: "Send home what is safe to (s)" });
	#tools = el("div", "row tools");
	#race = "";
	/** The oldest command without an answer. @type {{request: unknown, since: number}} */
	#oldest = { request: undefined, since: 0 };
	element = el("section", "felt own", this.#board.element, this.#waiting, this.#voice.element, this.#tools);

	/** @param {Player} player @param {Room} room @param {Coach | null} coach @param {() => void} showRules */
	constructor(player, room, coach, showRules) {
		this.#player = player;
		this.#room = room;
		this.#coach = coach;
		this.#showRules = showRules;
		this.#hand = new Hand(room, this.#board, this.#voice, coach);
		this.#board.element.tabIndex = -1;
		const isPlaying = () => room.isPlaying;
		followPointer(this.#board, this.#hand, isPlaying);
		followKeys(this.#board, this.#hand, isPlaying, showRules);
		// A control that was clicked would keep the focus, and be pressed again by a space that is meant to draw.
		/** @param {MouseEvent} event */
		const refocus = ({ detail, target }) => {
			const isControl = target instanceof Element && target.closest("button, a, summary, .tick");
			if (detail > 0 && isControl && !target.closest("dialog, form") && room.isPlaying) this.#focus();
		};
		addEventListener("click", refocus, { capture: true });
	}

	draw() {
		const { race, settings, mode } = this.#room.view;
		const board = predictedBoard(this.#room)?.board;
		if (!board || !race) return;
		if (race.id !== this.#race) this.#begin(race.id);
		const before = this.#board.view;
		if (this.#board.show(board, race.variant) && before) {
			sound(cardsHome(board) > cardsHome(before) ? "home" : board.stock < before.stock ? "draw" : "move");
		}
		this.#hand.light();
		this.#voice.prompt(this.#prompt(board));
		write(this.#sweep, board.sweep_wins ? "Finish" : "Sweep");
		this.#sweep.classList.toggle("offered", board.sweep_wins === true || this.#coach?.move === "sweep");
		const free = !this.#coach?.isGuiding;
		const practice = ["practice", "lesson"].includes(mode);
		redraw(this.#tools, [settings, practice, free], () => [
			this.#sweep,
			free && settings.undo && button("Undo", () => this.#hand.send("undo")),
			free && settings.retries && button("Restart", () => this.#retry()),
			free && practice && button("Hint", () => this.#hint()),
			button("Help", this.#showRules),
			!this.#coach && button("Resign", () => this.#resign()),
			settingsButton(() => this.draw()),
		]);
		this.tick();
	}

	/** Draws what changes with the time alone. */
	tick() {
		const [request] = this.#room.sent;
		if (request !== this.#oldest.request) this.#oldest = { request, since: performance.now() };
		const isHeldUp = performance.now() - this.#oldest.since > HELD_UP_MS || this.#player.problem !== null;
		const { shown = [], waiting = [] } = predictedBoard(this.#room) ?? {};
		const names = (isHeldUp ? [...shown, ...waiting] : waiting).map(stepName);
		if (this.#hand.burst.isSwallowing) {
			return write(this.#waiting, `Not played. ${isTouch() ? "Pause" : "Pause, or press Esc,"} to go on.`);
		}
		const more = names.length > WAITING_NAMED ? ` and ${names.length - WAITING_NAMED} more` : "";
		write(this.#waiting, names.length ? `Waiting: ${names.slice(0, WAITING_NAMED).join(", ")}${more}` : "");
	}

	#focus() {
		this.#board.element.focus({ preventScroll: true });
	}

	/** @param {string} race */
	#begin(race) {
		this.#race = race;
		this.#board.view = null;
		this.#hand.hinted = null;
		this.#hand.drop();
		this.#voice.say("");
		// The rest of a line of chat must not be played as moves.
		if (isTyping()) return;
		this.#focus();
		scrollTo(0, 0);
	}

	/** @param {BoardView} board */
	#prompt(board) {
		const { view, sent, firstMoveLeftMs } = this.#room;
		const { undo, retries } = view.settings;
		if (board.sweep_wins) return `Only sending cards home is left. ${isTouch() ? "Tap Finish" : "Press s to finish"}.`;
		if (sent.length || this.#coach?.isGuiding) return "";
		if (firstMoveLeftMs !== null) return "Make your first move now, or the race is called off.";
		if (!board.moves.length && (undo || retries)) return `No move is left. ${undo ? "Undo" : "Restart"}, or resign.`;
		const tap = isTouch() ? "Tap" : "Click";
		const how = preferences.oneTap ? " to play it" : ", then where it goes";
		return view.n ? "" : `${tap} a card${how}. ${tap} the stock to draw.`;
	}

	async #hint() {
		const hand = this.#hand;
		const [asked, race] = [hand.commands, this.#race];
		this.#voice.say("Thinking…");
		const answer = await this.#player.ask({ type: "get_hint", room: this.#room.code }, "hint").catch(sentence);
		if (asked !== hand.commands || race !== this.#race) return;
		if (typeof answer === "string") return this.#voice.say(answer, "refusal");
		const { move, summary } = answer.hint;
		hand.hinted = move;
		hand.drop();
		this.#voice.say(move ? `${summary} Try: ${stepName(move)}.` : summary);
	}

	#retry() {
		const detail = "The cards go back to where they were dealt. The clock keeps running.";
		confirmFirst("Start this deal again?", detail, "Keep playing", "Restart", () => this.#hand.send("retry"));
	}

	#resign() {
		const request = /** @type {const} */ ({ type: "resign", room: this.#room.code, race: this.#race });
		const detail = "Your race ends here. The cards that you have sent home still count.";
		confirmFirst("Resign?", detail, "Keep playing", "Resign", () => this.#player.ask(request, "done").catch(toast));
	}
}
