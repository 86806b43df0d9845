/** Builds elements. Strings only ever become text nodes, so what people write cannot become markup. */

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * A function listens for the event of its name, and a name that starts with `--` sets a CSS variable.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element @param {Attributes} attributes @param {Child[]} children
 */
function dress(element, attributes, children) {
	for (const [name, value] of Object.entries(attributes)) {
		if (typeof value === "function") element.addEventListener(name, value);
		else if (name.startsWith("--")) element.style.setProperty(name, String(value));
		else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : String(value));
	}
	fill(element, ...children);
	return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {string | Attributes} attributes or just the class @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
	const all = typeof attributes === "string" ? { class: attributes || null } : attributes;
	return dress(document.createElement(tag), all, children);
}

/** @param {keyof SVGElementTagNameMap} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
	return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
	element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/** @param {Child[]} children */
export function fillPage(...children) {
	fill(/** @type {HTMLElement} */ (document.querySelector("main")), ...children);
}

/** Leaves equal text alone, so that a screen reader does not say it again.
 * @param {Element} element @param {string} text */
export function write(element, text) {
	if (element.textContent !== text) element.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Refills `element` only if `facts` have changed, and keeps the keyboard's focus on the same control.
 * @param {Element} element @param {unknown} facts @param {() => Child[]} build
 */
export function redraw(element, facts, build) {
	const key = JSON.stringify(facts);
	if (drawnFrom.get(element) === key) return;
	drawnFrom.set(element, key);
	const focused = element.contains(document.activeElement) ? document.activeElement : null;
	/** @param {Element} control */
	const identify = (control) => control.id || control.ariaLabel || control.textContent;
	fill(element, ...build());
	if (!focused) return;
	const controls = /** @type {HTMLElement[]} */ ([...element.querySelectorAll("a, button, input, select")]);
	controls.find((control) => identify(control) === identify(focused))?.focus({ preventScroll: true });
}

/** @param {string} label @param {() => unknown} click @param {Attributes} [attributes] */
export function button(label, click, attributes = {}) {
	return el("button", { type: "button", click, ...attributes }, label);
}

/** @param {Record<string, string>} labels by value @param {string} chosen @param {Attributes} attributes */
export function select(labels, chosen, attributes) {
	const options = Object.entries(labels).map(([value, label]) =>
		el("option", { value, selected: value === chosen }, label),
	);
	return el("select", attributes, ...options);
}

/** @param {string} name @param {number} value @param {number} min @param {number} max */
export function numberBox(name, value, min, max, step = "1") {
	return el("input", { type: "number", required: true, name, value, min, max, step });
}

/** @param {string} label @param {Node} control */
export function field(label, control) {
	return el("label", "field", el("span", "", label), control);
}

/** @param {string} className @param {() => unknown} submitted @param {Child[]} children */
export function form(className, submitted, ...children) {
	/** @param {Event} event */
	const submit = (event) => {
		event.preventDefault();
		submitted();
	};
	const element = el("form", { class: className, submit }, ...children);
	// A browser can point at a bad field only if it is on show. This event does not bubble, so it is captured.
	element.addEventListener(
		"invalid",
		({ target }) => /** @type {Element} */ (target).closest("details")?.toggleAttribute("open", true),
		true,
	);
	return element;
}

/** @param {string} heading @param {Child[]} children */
export function panel(heading, ...children) {
	return el("section", { class: "panel", "aria-label": heading }, el("h2", "", heading), ...children);
}

/** @param {string[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
	const head = el("tr", "", ...headings.map((heading) => el("th", { scope: "col" }, heading)));
	const body = rows.map((cells) => el("tr", "", ...cells.map((cell) => el("td", "", cell))));
	return el("table", "", el("thead", "", head), el("tbody", "", ...body));
}

/** Shows a dialog, which is removed when it closes. @param {string} heading @param {Child[]} children */
export function dialog(heading, ...children) {
	/** @type {HTMLDialogElement} */
	const box = el("dialog", { "aria-label": heading, close: () => box.remove() }, el("h2", "", heading), ...children);
	document.body.append(box);
	box.showModal();
	return box;
}

/** A dialog of choices, which closes as one is taken.
 * @param {string} heading @param {([label: string, act: () => unknown] | false)[]} choices */
export function menu(heading, ...choices) {
	/** @param {() => unknown} act */
	const closing = (act) => () => {
		box.close();
		act();
	};
	const buttons = choices.map((choice) => choice && button(choice[0], closing(choice[1])));
	const close = button("Close", () => box.close(), { class: "plain", autofocus: true });
	const box = dialog(heading, ...buttons, close);
	box.classList.add("menu");
}

/** Where the first click of two moves the buttons, the second would press another. @param {HTMLElement} element */
export function dropSecondClick(element) {
	/** @param {MouseEvent} event */
	const drop = (event) => {
		if (event.detail < 2 || !(event.target instanceof Element && event.target.matches("button, .button"))) return;
		event.stopPropagation();
		event.preventDefault();
	};
	element.addEventListener("click", drop, { capture: true });
}

/** Asks before something that cannot be taken back. The focus starts on the answer that does nothing.
 * @param {string} question @param {string} detail @param {string} no @param {string} yes @param {() => unknown} act */
export function confirmFirst(question, detail, no, yes, act) {
	const agree = () => {
		box.close();
		act();
	};
	const choices = [button(no, () => box.close()), button(yes, agree, { class: "danger" })];
	const box = dialog(question, el("p", "", detail), el("div", "row end", ...choices));
}

/** Whether the focus is in a box that takes text. */
export const isTyping = () =>
	document.activeElement?.matches("input:not([type=range], [type=checkbox]), select") ?? false;

/** Whether a key press belongs to a text box, a dialog or the browser, and not to the game.
 * @param {KeyboardEvent} event */
export function isSpokenFor({ target, ctrlKey, metaKey, altKey }) {
	const isElsewhere = target instanceof Element && target.closest("dialog, form") !== null;
	return isElsewhere || isTyping() || ctrlKey || metaKey || altKey;
}
