/** Loads and opens the page that the address names. The server has checked that there is one. */

import { followLinks } from "./lib/addresses.js";
import { showProblem } from "./lib/banner.js";
import "./lib/preferences.js";

/** @type {Record<string, () => Promise<{open: (...parts: string[]) => Promise<unknown>}>>} */
const PAGES = {
	"": () => import("./pages/front/page.js"),
	watch: () => import("./pages/watch/page.js"),
	events: () => import("./pages/events/page.js"),
	tables: () => import("./pages/tables/page.js"),
	you: () => import("./pages/player/page.js"),
	r: () => import("./pages/room/page.js"),
	overlay: () => import("./pages/overlay/page.js"),
	replay: () => import("./pages/replay/page.js"),
	player: () => import("./pages/player/page.js"),
	t: () => import("./pages/tournament/page.js"),
	moderate: () => import("./pages/moderate/page.js"),
	link: () => import("./pages/link/page.js"),
	puzzle: () => import("./pages/puzzle/page.js"),
	ghost: () => import("./pages/ghost/page.js"),
};

async function open() {
	const [name, ...parts] = location.pathname.split("/").slice(1).map(decodeURIComponent);
	const isOverlay = name === "r" && new URLSearchParams(location.search).has("overlay");
	const page = await PAGES[isOverlay ? "overlay" : name]();
	await page.open(...parts);
}

// A page that comes back from the browser's history has lost its socket.
addEventListener("pageshow", (event) => event.persisted && location.reload());
followLinks();
open().catch((error) => showProblem("This page could not open", error));
