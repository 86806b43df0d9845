"""One player on several devices."""

import asyncio
import json
import secrets

import pytest

from impatience_client import Refused, connect
from impatience_client.terminal.pages.linking import LinkingPage
from tests.outage import REASON, outage
from tests.racing import game
from tests.terminal.driving import at_table, driven

SEED, MOVES = game("won")


def saved_token(path, url):
    return json.loads(path.read_text())["players"][0]["tokens"][url]


async def choose(driver, item):
    """From the profile."""
    await driver.sees("i identity")
    driver.type("i")
    await driver.sees(item)
    await driver.click(item)


async def sign_in(driver, item, secret):
    await choose(driver, item)
    driver.type([*secret, "enter"])


async def test_a_claimed_name_is_recovered_by_its_key_and_by_a_token_until_it_is_deleted(path, url, tmp_path):
    name = f"ann{secrets.token_hex(3)}"
    async with driven(path, url, name=name) as ann:
        ann.type("y")
        await choose(ann, "Claim a name")
        ann.type(["enter"])
        await ann.sees("Your recovery key")
        await ann.press("c", "enter")
        await ann.sees(f"{name} ✓ claimed")
        key = ann.app.clipboard
        await choose(ann, "Show my token")
        await ann.sees(token := saved_token(path, url))

    other = tmp_path / "other.json"
    async with driven(other, url, name=None) as ann:
        ann.type("y")
        await sign_in(ann, "Sign in with a link code", key.lower())
        await ann.sees(f"{name} ✓ claimed")
        recovered = saved_token(other, url)
        await sign_in(ann, "Sign in with a token", token)
        await ann.until(lambda: saved_token(other, url) == token != recovered)
        await choose(ann, "Replace my token")
        ann.type("y")
        await ann.sees("You have a new token")
        replaced = saved_token(other, url)
        assert replaced == ann.player.token != token
        await choose(ann, "Delete me")
        ann.type("y")
        await ann.sees("a guest")
        assert saved_token(other, url) != replaced

    for old in token, recovered, replaced:
        with pytest.raises(Refused, match="token"):
            async with connect(url, token=old):
                pass


async def test_a_device_is_linked_by_a_code_that_is_also_a_picture_and_is_signed_out(path, url, monkeypatch):
    monkeypatch.setattr("impatience_client.terminal.pages.linking.CHECK_EVERY_S", 0.1)
    async with driven(path, url) as ann:
        ann.type("y")
        await choose(ann, "Link another device")
        await ann.sees("It works once, within")
        assert isinstance(ann.app.page, LinkingPage)
        link = ann.app.page._link
        drawn = [[cell[0] for cell in row if cell[2] == "face"] for row in ann.app.canvas.rows]
        modules = [
            "".join(str(int(cell in dark)) for cell in row) for row in drawn if row for dark in ("▀█", "▄█")
        ]
        assert modules[:-1] == link.qr and link.code in ann.text
        is_named, devices = asyncio.Event(), ann.player.devices

        async def once_named():  # a new device gets its name a moment after its token
            await is_named.wait()
            return await devices()

        monkeypatch.setattr(ann.player, "devices", once_named)
        async with connect(url, code=link.code, device="A phone") as phone:
            is_named.set()
            assert phone.id == ann.player.id
            await ann.sees("The code has been used: A phone is linked")
            async with connect(url, code=(await phone.link_code()).code, device="A phone") as second:
                await ann.pause()
                await choose(ann, "See my devices")
                await ann.sees(r"Terminal on \w+, this one")
                await ann.click("A phone (1st added)")
                ann.type("y")
                await ann.sees(r"A phone \(1st added\) is signed out")
                await ann.until(lambda: phone.error)
                assert second.error is None


async def test_a_race_moves_to_another_device_and_back(path, url, bob):
    async with (
        at_table(path, url, bob, seed=SEED) as (ann, theirs),
        connect(url, token=ann.player.token) as phone,
    ):
        await phone.profile()
        ann.type(MOVES[0])
        await ann.until(lambda: ann.room.view.n == 1)
        for key, offer in ("p", "p play here"), ("r", "Your race is not finished"):
            await (await phone.join(theirs.code)).play("d")
            await ann.sees("Out of the room")
            await ann.pause()
            ann.type(["escape"] * (key == "r"))
            await ann.sees(offer)
            ann.type(key)
            await ann.sees("x resign")
        assert ann.room.view.n == 3


async def test_a_terminal_that_is_signed_out_says_so_and_does_nothing_as_the_old_player(path, url):
    async with driven(path, url) as ann, connect(url, code=(await ann.player.link_code()).code) as phone:
        ann.type("y")
        await choose(ann, "Delete me")
        await ann.sees("Delete yourself")
        await phone.sign_out(next(device.id for device in await phone.devices() if not device.current))
        await ann.sees("signed out, and you are now a new guest")
        assert "Delete yourself" not in ann.text
        assert ann.player.name.startswith("guest-") and saved_token(path, url) == ann.player.token


async def test_a_name_from_another_device_stands_and_a_typed_one_reaches_each_server(path, url):
    async with outage(url) as other:
        for server in url, other.url:
            async with driven(path, server) as ann:
                assert ann.player.name == "ann"
        async with driven(path, url, name="Zed"):
            pass
        async with driven(path, other.url, name=None) as ann:
            assert ann.player.name == "Zed"
        async with connect(other.url, token=saved_token(path, other.url), name="Annie"):
            pass
        async with driven(path, other.url, name=None) as ann:
            assert ann.player.name == "Annie"


async def test_a_name_that_another_has_claimed_is_not_remembered_and_signing_in_is_offered(path, url, bob):
    await bob.claim(name := f"bob{secrets.token_hex(3)}")
    async with driven(path, url) as ann:
        await ann.app.login.go(url, name=name)
        await ann.sees(r"(?s)claimed the name.*sign.*in")
        assert ann.player.name == json.loads(path.read_text())["players"][0]["name"] == "ann"


async def test_a_sign_in_and_a_daily_deal_say_that_they_wait_and_go_on_by_themselves(path, url):
    async with outage(url) as proxy, driven(path, proxy.url) as ann:
        for kind, ask, outcome in (
            ("hello", lambda: ann.app.start(ann.app.login.go(proxy.url, name="Zed")), "Zed on"),
            ("play_daily", lambda: ann.app.go.play_daily("munger"), "build down"),
        ):
            proxy.types = {kind}
            ask()
            await ann.sees(f"{REASON} Trying again")
            proxy.types.clear()
            await ann.sees(outcome)
            await ann.misses(REASON)
