/** Quick matches that were decided while the player was elsewhere. They stay until they are dismissed. */

/** @import { Player } from "./player.js" */

import { button, el, redraw } from "./dom.js";

/** @param {Player} player */
export function showDecided(player) {
	const box = el("section", { class: "panel decided", role: "status", "aria-label": "Decided matches" });
	document.querySelector(".masthead")?.after(box);
	/** @param {string} race */
	const dismiss = (race) => {
		player.results.delete(race);
		player.changed();
		// If this is lost, the result is only shown once more.
		player.ask({ type: "saw_result", race }, "done").catch(() => {});
	};
	player.addEventListener("change", () => {
		const isRacing = player.room?.racer?.status === "playing" && !player.room.removed;
		const results = isRacing ? [] : [...player.results.values()];
		const ids = results.map(({ race }) => race.race);
		redraw(box, ids, () =>
			results.map(({ race: { race, seat }, text }) => {
				const replay = el(
					"a",
					{ class: "button", href: `/replay/${race}#${seat}`, target: "_blank" },
					"Watch the replay",
				);
				replay.addEventListener("click", () => setTimeout(dismiss, 0, race));
				return el(
					"div",
					"row",
					el("p", "", text),
					replay,
					button("Dismiss", () => dismiss(race)),
				);
			}),
		);
	});
}
