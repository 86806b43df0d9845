import pytest
from msgspec.structs import replace
from playwright.async_api import expect

from impatience_client import connect
from tests.newer_server import renamed, strange_news, tell
from tests.web.playing import race

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.fixture
def server(clocked):
    return clocked


async def test_a_race_goes_on_past_what_the_page_does_not_know_and_a_new_name_is_taken(visit, clocked):
    async with connect(clocked.url, name="Ann") as ann:
        room, page = await race(visit, ann)
        bea = room.view.members[1].player
        view = replace(room.view, seat=1)
        tell(clocked, bea, *strange_news(view), renamed(bea, "Beatrice"))
        await page.wait_for_function("() => localStorage['impatience.v1.player.0'].includes('Beatrice')")
        await expect(page.locator("main")).not_to_contain_text("undefined")
        await page.keyboard.press("d")
        await room.resign()
        await room.until(lambda: room.view.boards and room.view.boards[-1].last_move == "d")
