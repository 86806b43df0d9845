/** Nobody can scroll a page that lies over a stream, so it shrinks until all of it shows. */

export function fitOverlay() {
	const main = /** @type {HTMLElement} */ (document.querySelector("main"));
	const fit = () => main.style.setProperty("scale", String(Math.min(1, innerHeight / main.offsetHeight)));
	new ResizeObserver(fit).observe(main);
	addEventListener("resize", fit);
}
