/** The devices that are this player, and linking one more. */

/** @import { Device, LinkCode, Unsent } from "wire" */
/** @import { Player } from "../../lib/player.js" */

import { action, toast } from "../../lib/banner.js";
import { button, confirmFirst, dialog, el, fill, panel, svg, write } from "../../lib/dom.js";
import { clock, ordinal } from "../../lib/words.js";

const CHECK_EVERY_MS = 2000;

/** @param {string[]} rows */
function qrCode(rows) {
	const d = rows.flatMap((row, y) => [...row].map((dot, x) => (dot === "1" ? `M${x} ${y}h1v1h-1z` : ""))).join("");
	const viewBox = `0 0 ${rows.length} ${rows.length}`;
	return svg("svg", { class: "qr", viewBox, role: "img", "aria-label": "The link as a QR code" }, svg("path", { d }));
}

/** Names a device, and tells namesakes apart by the order in which they were added.
 * @param {Device} device @param {Device[]} devices */
function labelOf(device, devices) {
	const namesakes = devices.filter(({ name }) => name === device.name);
	return namesakes.length > 1 ? `${device.name} (${ordinal(namesakes.indexOf(device) + 1)} added)` : device.name;
}

/** Shows a code until it expires, or until `newcomer` finds the device that has used it.
 * @param {LinkCode} link @param {() => Promise<Device | undefined>} newcomer */
function showCode({ code, url, expires_in_s, qr }, newcomer) {
	const endsAt = Date.now() + expires_in_s * 1000;
	const left = el("p", { class: "quiet", role: "timer" });
	const how = el("p", "", "On the other device, scan this, or open ", el("code", "", url.split("#")[0]), " and type:");
	const body = el("div", "stack", how, el("p", "link-code", code), qrCode(qr), left);
	const stop = () => {
		for (const timer of timers) clearInterval(timer);
	};
	/** @param {string} why */
	const spend = (why) => {
		stop();
		fill(body, el("p", { role: "alert" }, why));
	};
	const tick = () => {
		const ms = endsAt - Date.now();
		if (ms > 0) write(left, `It works once, within ${clock(ms)}. Whoever uses it is you.`);
		else spend("This code has expired.");
	};
	const check = async () => {
		const device = await newcomer().catch(() => undefined); // it is asked again soon
		if (device) spend(`The code has been used: ${device.name} is linked.`);
	};
	const timers = [setInterval(tick, 500), setInterval(check, CHECK_EVERY_MS)];
	tick();
	const done = button("Done", () => box.close(), { class: "primary" });
	const box = dialog("Link another device", body, el("div", "row end", done));
	box.addEventListener("close", stop);
	return box;
}

/** @param {Player} player */
export function devicesPanel(player) {
	const list = el("ul", "seats");

	/** @param {Unsent} request one that is answered with the devices */
	async function show(request = { type: "get_devices" }) {
		const { devices } = await player.insist(request, "devices");
		const rows = devices.map((device) => {
			const { id, added_day, seen_day, current } = device;
			const name = labelOf(device, devices);
			const signOut = () => show({ type: "sign_out", device: id }).catch(toast);
			const ask = () => confirmFirst(`Sign out ${name}?`, "It stops being you at once.", "Cancel", "Sign out", signOut);
			const days = el("small", "quiet", `Added ${added_day}`, el("br"), `Last seen ${seen_day}`);
			const control = current ? el("span", "tag", "this one") : button("Sign out", ask);
			return el("li", "", el("span", "about", el("bdi", "who", name), days), control);
		});
		fill(list, ...rows);
	}

	async function link() {
		const devices = async () => (await player.ask({ type: "get_devices" }, "devices")).devices;
		const known = (await devices()).map(({ id }) => id);
		const newcomer = async () => (await devices()).find(({ id }) => !known.includes(id));
		const answer = await player.ask({ type: "new_link_code", site: player.site }, "link_code");
		showCode(answer.link, newcomer).addEventListener("close", () => show().catch(toast));
	}

	show().catch(toast);
	return panel("Your devices", list, el("div", "row", action("Link another device", link)));
}
