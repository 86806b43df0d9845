from impatience_client import connect
from tests.newer_server import renamed, strange_news, tell
from tests.terminal.driving import at_table, driven


async def test_a_race_goes_on_past_news_and_values_that_the_client_does_not_know(path, clocked):
    async with (
        connect(clocked.url, name="bob") as bob,
        at_table(path, clocked.url, bob, seed="a") as (ann, _),
    ):
        tell(clocked, ann.player.id, *strange_news(ann.room.view))
        await ann.until(
            lambda: ann.room.view.phase == "racing" and ann.room.view.settings.grade == "fiendish"
        )
        assert ann.room.view.race.racers[0].status == "asleep"
        await ann.pause()
        await ann.press("d")
        await ann.until(lambda: ann.room.view.n == 1)
        await ann.sees("home 0/52")


async def test_a_lobby_leaves_out_terms_that_it_does_not_know(path, clocked):
    async with driven(path, clocked.url, lambda go: go.open_room({"time_limit_s": 60})) as ann:
        await ann.sees("1:00 time limit")
        tell(clocked, ann.player.id, *strange_news(ann.room.view))
        await ann.sees("10:00 time limit")
        assert "None" not in ann.text


async def test_a_new_name_and_role_are_taken_at_once(path, clocked):
    async with driven(path, clocked.url) as ann:
        tell(clocked, ann.player.id, renamed(ann.player.id, "Annabel"))
        await ann.sees("Annabel")
        assert (ann.player.claimed, ann.player.moderator) == (True, True)
