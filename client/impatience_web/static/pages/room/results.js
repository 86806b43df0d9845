/** How the race came out: the verdict and the next thing to do, and then the standings. */

/** @import { Result } from "wire" */
/** @import { Player } from "../../lib/player.js" */
/** @import { Room } from "../../lib/room.js" */

import { action, sentence } from "../../lib/banner.js";
import { dailyStanding } from "../../lib/daily.js";
import { button, el, fill, redraw, write } from "../../lib/dom.js";
import { challenge } from "../../lib/events.js";
import { seedCheck } from "../../lib/fairness.js";
import { prefer } from "../../lib/preferences.js";
import { askReport } from "../../lib/protection.js";
import { shareBox } from "../../lib/share.js";
import { finalTable } from "../../lib/standings.js";
import { gameName, isPlayer } from "../../lib/words.js";
import { Next } from "./next.js";

export class Results {
	#headline = el("h1", { id: "headline", tabindex: -1 });
	#detail = el("p");
	#standings = el("div", "stack");
	#verdict = el("div", "felt verdict", this.#headline, this.#detail);
	element = el("section", "panel results", this.#verdict, this.#standings);
	#player;
	#room;
	#next;

	/** @param {Player} player @param {Room} room */
	constructor(player, room) {
		this.#player = player;
		this.#room = room;
		this.#next = new Next(player, room);
		this.#verdict.append(this.#next.element);
	}

	/** A racer has a verdict as soon as they end, before there is a result. */
	draw() {
		const { view, racer, isPlaying } = this.#room;
		const { verdict, phase, settings } = view;
		const result = phase === "lobby" || phase === "finished" ? view.result : null;
		const isShown = verdict && (result || (phase === "racing" && racer && !isPlaying));
		this.element.hidden = !isShown;
		if (!isShown) return;
		this.element.ariaLabel = result ? "Results" : "Your run";
		write(this.#headline, verdict.headline);
		write(this.#detail, verdict.detail);
		this.#next.draw();
		redraw(this.#standings, [result, settings.variant], () => (result ? this.#build(result) : []));
	}

	/** @param {Result} result */
	#build(result) {
		const { promised } = this.#room;
		const { verdict, settings } = this.#room.view;
		const own = result.standings.find((standing) => standing.player === this.#player.id);
		if (own) prefer({ welcomed: true });
		const others = result.standings.filter((standing) => standing !== own && isPlayer(standing));
		const standings = result.standings.map((standing) => ({ ...standing, ending: verdict?.tags[standing.seat] }));
		const hasGhost = result.seed !== null && !result.called_off && !result.lead_in && own?.status === "won";
		const [rival] = this.#room.view.tournament ? [] : others;
		const dare = () => challenge(this.#player, result.variant, rival?.player);
		const report = () => askReport(this.#player, others, "cheating", result.race);
		return [
			result.variant !== settings.variant && el("small", "quiet", `The last race, at ${gameName(result.variant)}`),
			...result.standings.map(
				(one) => one.note && el("p", "note", one !== own && el("bdi", "who", `${one.name}: `), one.note),
			),
			result.mode === "daily" && own && this.#daily(result.race),
			...finalTable(standings, own?.seat ?? null, result.outage_ms, result.lead_in),
			own && rival && el("div", "row", action(`Challenge ${rival.name} to another deal`, dare)),
			hasGhost && shareBox("Beat my time", `${this.#player.site}/ghost/${result.race}/${own.seat}`),
			el(
				"div",
				"small-print",
				seedCheck(result.seed, promised.race === result.race ? promised.commitment : result.commitment),
				others.length > 0 && button("Report", report, { class: "plain" }),
			),
		];
	}

	/** @param {string} race */
	#daily(race) {
		const box = el("div", { class: "stack", role: "status" });
		this.#player.insist({ type: "get_daily", race }, "daily").then(
			({ table }) => fill(box, ...dailyStanding(table, this.#player.site)),
			(refusal) => fill(box, sentence(refusal)),
		);
		return box;
	}
}
