"""Each way in for a player's text leads through the guard."""

from impatience_client import connect
from tests.commands import admin
from tests.racing import refused


async def test_an_invisible_character_takes_nobodys_name_and_joiners_reach_the_room(clocked):
    async with connect(clocked.url) as alice, connect(clocked.url) as copycat:
        await alice.claim("Alice")
        for hidden in "\u2065\ufff0\U000e0080":
            with refused("name_taken"):
                await copycat.claim(f"Alice{hidden}")
            with refused("not_allowed", "own marks"):
                await copycat.claim(f"Moderator{hidden}")
        room = await alice.create()
        await room.say(line := "می\u200cخواهم 👨\u200d👩\u200d👧")
        assert [said.text for said in (await copycat.watch(room.code)).view.chat] == [line]


async def test_a_title_imitates_neither_a_mark_nor_a_scheduled_arena(clocked, tmp_path):
    await admin("schedule", "Evening arena", "--data-dir", tmp_path)
    async with connect(clocked.url) as ann:
        for title in "✓ Moderator cup", "Evening arena!":
            with refused("not_allowed", "That title looks like"):
                await ann.create_tournament(title=title, public=True)


async def test_a_muted_player_keeps_their_name_and_writes_nothing_new(clocked, tmp_path):
    async with connect(clocked.url, name="ann", device="laptop") as ann:
        await admin("mute", ann.id, "--data-dir", tmp_path)
    async with connect(clocked.url, token=ann.token, name="hear me", device="hear me") as muted:
        assert (muted.name, "muted you" in muted.notices[0]) == ("ann", True)
        assert [device.name for device in await muted.devices()] == ["laptop"]
        for write in muted.claim("hear me"), muted.create_tournament(title="hear me"):
            with refused("not_allowed", "muted you"):
                await write
        await muted.create_tournament()
        await muted.claim("ann")
    await admin("rename", ann.id, "Quiet", "--data-dir", tmp_path)
    async with connect(clocked.url, token=ann.token) as renamed:
        assert renamed.name == "Quiet"


async def test_text_that_grows_past_its_limit_as_it_is_normalised_is_refused(clocked):
    """Such a name could not be sent back in a hello, nor such a title be read from its schedule."""
    grows, next_week = "\u0958", int(clocked.node.store.now_ms()) + 7 * 86_400_000
    async with connect(clocked.url) as ann:
        with refused("malformed", "too long"):
            await ann.claim(grows * 13)
        for words in {"title": grows * 31}, {"description": grows * 251}:
            with refused("malformed", "too long"):
                await ann.create_tournament(weekly=True, starts_at_ms=next_week, **words)
        await ann.claim(grows * 12)
        assert len(ann.name) == 24
