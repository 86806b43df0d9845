"""A lobby says why it changes."""

from tests.terminal.driving import driven


async def test_a_guest_is_told_of_a_muted_chat_a_lost_ready_and_a_held_line(path, url, bob):
    room = await bob.create(seats=3, countdown_s=0, grade="any")
    async with driven(path, url) as ann:
        await ann.press("i")
        ann.type(room.code)
        await ann.press("enter")
        await ann.sees("when you are ready")
        await ann.press("enter")
        await room.until(lambda: any(member.ready for member in room.view.members))
        await room.configure(muted=True, undo=True)
        await ann.sees(r"The host has muted the chat\.(.*\n)+.*The options have changed, so say ready again")
        await room.configure(muted=False)
        await room.add_bot()
        await room.start(ready_only=True)
        await ann.sees("Fox(.*\n)+.*t talk")
        await ann.misses("Seats:")
        await ann.settled()
        await ann.press("t")
        ann.type("می\u200cخواهم")
        await ann.press("enter")
        await ann.sees("Your chat is held from each racer until they finish")
        assert ann.room.view.chat[-1].text == "می\u200cخواهم"
