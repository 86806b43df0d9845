/** Tells the player what went wrong: in passing, for as long as it lasts, or in place of the page. */

/** @import { Attributes, Child } from "./dom.js" */
/** @import { Player } from "./player.js" */

import { showDecided } from "./decided.js";
import { button, dialog, el, fillPage, form, redraw } from "./dom.js";

const TOAST_MS = 6000;
const DOUBLE_CLICK_MS = 400;
const toasts = el("div", { class: "toasts", role: "status" });
document.body.append(toasts);

/** @param {unknown} problem */
export const sentence = (problem) => (problem instanceof Error ? problem.message : String(problem));

/** @param {unknown} problem an error or a sentence */
export function toast(problem) {
	const note = el("p", "", sentence(problem));
	toasts.replaceChildren(note);
	setTimeout(() => note.remove(), TOAST_MS);
}

/** A button that acts once however often it is pressed meanwhile, and says what went wrong.
 * @param {string} label @param {() => Promise<unknown>} act @param {Attributes} [attributes] */
export function action(label, act, attributes) {
	const control = button(label, () => once(control, act), attributes);
	return control;
}

/** @param {Element} control @param {() => Promise<unknown>} act */
export async function once(control, act) {
	if (control.ariaBusy) return;
	control.ariaBusy = "true";
	const release = () => control.removeAttribute("aria-busy");
	try {
		await act();
		setTimeout(release, DOUBLE_CLICK_MS); // a page that is being left still takes clicks
	} catch (problem) {
		toast(problem);
		release();
	}
}

/** A form in a dialog, which stays, with the reason, if `apply` is refused.
 * @param {string} heading @param {string} verb @param {() => Promise<unknown>} apply @param {Child[]} fields */
export function askForm(heading, verb, apply, ...fields) {
	const reason = el("p", { class: "bad", role: "alert" });
	const go = el("button", "primary", verb);
	const attempt = () =>
		apply().then(
			() => box.close(),
			(refusal) => {
				reason.textContent = sentence(refusal);
			},
		);
	const choices = el(
		"div",
		"row end",
		button("Cancel", () => box.close()),
		go,
	);
	const box = dialog(
		heading,
		form("stack", () => once(go, attempt), ...fields, reason, choices),
	);
}

/** @param {string} heading @param {unknown} problem @param {HTMLElement} [remedy] */
export function showProblem(heading, problem, remedy) {
	const front = el("a", { class: remedy ? "button" : "button primary", href: "/" }, "Go to the front page");
	fillPage(el("section", "panel problem", el("h1", "", heading), el("p", "", sentence(problem)), remedy, front));
}

/** Keeps the state of the connection in view whenever it is not well, and a sign-out until it is dismissed.
 * @param {Player} player */
export function showConnection(player) {
	const banner = el("div", { class: "banner", role: "alert" });
	document.querySelector(".masthead")?.after(banner);
	showDecided(player);
	player.isAttended = true;
	let { signedOutOf } = player.identity.kept;
	const dismiss = () => {
		player.identity.keep({ signedOutOf: undefined });
		signedOutOf = undefined;
		player.changed();
	};
	const signedOut = () => [
		el("span", "", "This browser is signed out of ", el("bdi", "", signedOutOf), ", so you are a new player."),
		el("a", { class: "button", href: "/link" }, "Sign in again"),
		button("Dismiss", dismiss),
	];
	player.addEventListener("change", () => {
		const { problem, error } = player;
		if (!player.room) ({ signedOutOf } = player.identity.kept); // a race changes too often to read storage
		redraw(banner, [problem, signedOutOf], () => {
			if (signedOutOf && !problem) return signedOut();
			return [problem, error && button("Try again", () => player.connection.dial())];
		});
		for (const notice of player.notices.splice(0)) toast(notice);
	});
}
