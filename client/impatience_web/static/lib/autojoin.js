/** Takes an entrant to each race that their tournament calls them to. */

/** @import { Player } from "./player.js" */

import { toast } from "./banner.js";
import { call } from "./calling.js";
import { enter } from "./starting.js";

/** Of several tabs only the one in sight goes, and none takes a seat from another. @param {Player} player */
export function autoJoin(player) {
	let answered = player.identity.kept.room;
	let announced = answered;
	const follow = () => {
		const room = player.tournament?.view.you?.room;
		if (!room || room === answered || room === player.identity.kept.room || player.room?.isPlaying) return;
		if (room !== announced) call("Your race is ready");
		announced = room;
		if (document.hidden) return;
		answered = room;
		enter(player, { type: "join", room }).catch(toast);
	};
	player.addEventListener("change", follow);
	document.addEventListener("visibilitychange", follow);
	follow();
}
