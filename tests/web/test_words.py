"""What a page works out for itself."""

import hashlib

import pytest

from tests.web.playing import LOAD

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_hashes_places_and_outages(visit):
    page = await visit("/link")

    async def value(script, expression, given=None):
        return await page.evaluate(
            f"async (given) => {{ const it = await ({LOAD})({script!r}); return {expression}; }}", given
        )

    texts = [*("s" * length for length in range(130)), "é♥"]
    digests = [hashlib.sha256(text.encode()).hexdigest() for text in texts]
    assert await value("lib/fairness.js", "given.map(it.sha256)", texts) == digests
    verdict = await value("lib/fairness.js", 'it.seedCheck("one", it.sha256("two:commit")).textContent')
    assert "does not match" in verdict

    places = ["1st", "2nd", "3rd", "4th", "11th", "12th", "13th", "21st", "101st", "111th", "112th", "1013th"]
    assert await value("lib/words.js", "given.map(it.ordinal)", [int(one[:-2]) for one in places]) == places

    outage = await value("lib/standings.js", "it.finalTable([], null, 20000).at(-1).textContent")
    assert outage == "The server was out for 20.0 s, which no time here counts."
