"""What the front page weighs, and how smoothly a group of cards is dragged on a slow phone.

Run it as `python -m bench.browser`.
"""

import asyncio
import itertools
import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.async_api import async_playwright

from tests.processes import Server
from tests.web.playing import PHONE, Finger, lengthen, own, point_on, practise

CARDS = 13
STEPS = 120
FRAME_MS = 1000 / 60
WATCH_FRAMES = """() => {
    const note = (at) => {
        if (document.querySelector(".dragged")) frameTimes.push(at);
        requestAnimationFrame(note);
    };
    requestAnimationFrame(note);
}"""


async def weigh(page, url):
    session, sizes = await page.context.new_cdp_session(page), []
    session.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    await session.send("Network.enable")
    await page.goto(url, wait_until="networkidle")
    print(f"front page: {sum(sizes) / 1000:.1f} KB in {len(sizes)} replies, with their headers")


async def drag(page, slowdown):
    """Only the CPU at full speed means anything on a busy machine."""
    await lengthen(page, CARDS)
    await page.evaluate("window.frameTimes = []")
    session = await page.context.new_cdp_session(page)
    await session.send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
    await session.send("Performance.enable", {"timeDomain": "threadTicks"})

    async def busy_s():
        metrics = (await session.send("Performance.getMetrics"))["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    start, before_s = await point_on(own(page).locator(".column:last-child .card").first), await busy_s()
    await Finger(session).drag(start, (start[0], 300), steps=STEPS)
    work_ms = 1000 * (await busy_s() - before_s) / STEPS
    times = await page.evaluate("frameTimes")
    gaps = [later - earlier for earlier, later in itertools.pairwise(times)]
    late = sum(gap > 1.5 * FRAME_MS for gap in gaps)
    print(
        f"{CARDS} cards dragged at 1/{slowdown} speed: {1000 / statistics.mean(gaps):.1f} frames a second, "
        f"{late} of {len(gaps)} late, {work_ms:.1f} ms of the page's CPU for each step"
    )


async def measure(site):
    async with async_playwright() as playwright:
        chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = await playwright.chromium.launch(executable_path=chromium, args=["--no-proxy-server"])

        async def visit(path, **options):
            page = await browser.new_page(**options)
            await page.goto(site + path)
            return page

        page = await browser.new_page(**PHONE)
        await weigh(page, site)
        await page.close()
        page = await practise(visit, **PHONE)
        await page.evaluate(WATCH_FRAMES)
        for slowdown in 1, 4:
            await drag(page, slowdown)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder) / "log", "--data-dir", folder, "--limits", "off")
        try:
            asyncio.run(measure(server.url.replace("ws://", "http://")))
        finally:
            server.stop()
