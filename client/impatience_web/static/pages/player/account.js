/** One's own name: claiming it, its recovery key, and deleting the player. */

/** @import { Unsent } from "wire" */
/** @import { Player } from "../../lib/player.js" */

import { goTo } from "../../lib/addresses.js";
import { once, toast } from "../../lib/banner.js";
import { button, confirmFirst, dialog, el, field, form, panel } from "../../lib/dom.js";
import { IF_IT_IS_YOURS } from "../../lib/player.js";
import { shareBox } from "../../lib/share.js";
import { chosenName } from "../../lib/words.js";

/** @param {Player} player @param {Unsent} request one that is answered with a recovery key */
async function showKey(player, request) {
	const { recovery_key: key } = await player.ask(request, "you").catch((refusal) => {
		if (refusal.code === "name_taken") refusal.message += ` ${IF_IT_IS_YOURS}`;
		throw refusal;
	});
	if (!key) return toast(`${player.name} is yours.`);
	const why = "It brings your player back if every device is lost, and is shown only now. Whoever has it is you.";
	const done = button("I have saved it", () => box.close(), { class: "primary" });
	const box = dialog(
		"Save your recovery key",
		el("p", "", why),
		shareBox("Recovery key", key),
		el("div", "row end", done),
	);
}

/** @param {Player} player */
export function accountPanel(player) {
	const name = el("input", { required: true, maxlength: 24, autocomplete: "nickname", value: chosenName(player.name) });
	const claim = el("button", "primary", player.claimed ? "Change" : "Claim");
	const claimed = () => once(claim, () => showKey(player, { type: "claim_name", name: name.value }));
	const renew = () =>
		confirmFirst("Make a new recovery key?", "The one that you have stops working.", "Cancel", "Make one", () =>
			showKey(player, { type: "new_recovery_key" }).catch(toast),
		);
	const erase = async () => {
		await player.ask({ type: "delete_me" }, "done");
		player.identity.forget();
		goTo("/");
	};
	const loss = "Your name, ratings and races go for good, on every device.";
	const askErase = () => confirmFirst("Delete your player?", loss, "Keep", "Delete", () => erase().catch(toast));
	const about = player.claimed
		? "Nobody else can use this name."
		: "A browser may erase what it keeps. Claim a name, and you get a key that brings your player back.";
	return panel(
		"Your name",
		el("p", "quiet", about),
		form("row share", claimed, field("Name", name), claim),
		el("div", "row", player.claimed && button("New recovery key", renew), button("Delete my player", askErase)),
	);
}
