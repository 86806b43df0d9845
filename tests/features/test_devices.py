import asyncio
import io
import secrets

import pytest
import segno

from impatience_client import Refused, connect
from impatience_server.database.exports import write_export
from impatience_server.features.players import devices
from impatience_server.limits import RateLimit
from impatience_server.records.players import find
from tests.faults.test_database import once_available
from tests.racing import refused


async def who(url, **way_in):
    async with connect(url, **way_in) as player:
        return player


async def test_a_link_code_gives_one_device_a_token_of_its_own(players, urls):
    [ann] = await players("ann", device="laptop")
    await once_available(ann.profile)  # a server that has just started may still be loading its players
    link = await ann.link_code()
    assert link.url == f"{ann.site}/link#{link.code}"
    drawn = [[int(module) for module in row[4:-4]] for row in link.qr[4:-4]]
    assert drawn == [list(row) for row in segno.make_qr(link.url, error="L", mask=2).matrix]
    tries = [who(url, code=link.url.lower(), name="other", device="phone") for url in urls * 2]
    outcomes = await asyncio.gather(*tries, return_exceptions=True)
    assert [outcome.code for outcome in outcomes if isinstance(outcome, Refused)] == ["bad_code"] * 3
    [phone] = [outcome for outcome in outcomes if not isinstance(outcome, Refused)]
    assert (phone.id, phone.name) == (ann.id, "ann") and phone.token != ann.token
    assert [(one.name, one.current) for one in await ann.devices()] == [("laptop", True), ("phone", False)]


async def test_a_link_code_ends_with_time_or_a_newer_one(clocked):
    async with connect(clocked.url) as ann:
        older, newer = await ann.link_code(), await ann.link_code()
        with refused("bad_code"):
            await who(clocked.url, code=older.code)
        await clocked.skip(newer.expires_in_s + 1)
        with refused("bad_code", "expired"):
            await who(clocked.url, code=newer.code)


async def test_a_code_or_a_claim_whose_answer_was_lost_can_be_sent_again(clocked):
    write, random = clocked.data.database.write, clocked.data.random
    async with connect(clocked.url) as ann:
        code = (await ann.link_code()).code
        tokens = [await write(lambda tx: devices.redeem(tx, random, code, "one tab")) for _ in range(2)]
        assert ((await who(clocked.url, token=tokens[1])).id, len(await ann.devices())) == (ann.id, 2)
        keys = await write(
            lambda tx: [devices.first_recovery_key(tx, random, ann.id, request) for request in "aab"]
        )
        assert ((await who(clocked.url, code=keys[1])).id, keys[2]) == (ann.id, None)


async def test_a_device_that_is_signed_out_is_cut_off_with_no_way_back(players, urls):
    [ann] = await players("ann")
    async with connect(urls[1], code=(await ann.link_code()).code) as thief:
        spare = await thief.link_code()
        own, stolen = await ann.devices()
        with refused("not_allowed"):
            await ann.sign_out(own.id)
        await ann.sign_out(stolen.id)
        assert "signed out" in (await thief.until(lambda: thief.error)).message
    with refused("bad_token"):
        await who(urls[1], token=thief.token)
    with refused("bad_code"):
        await who(urls[1], code=spare.code)
    assert await ann.devices() == [own]


async def test_a_new_token_shuts_out_whoever_is_connected_with_the_old(players, urls):
    [ann] = await players("ann")
    async with connect(urls[1], token=ann.token) as thief:
        await ann.replace_token()
        assert (await thief.until(lambda: thief.error)).code == "bad_token"


async def test_a_recovery_key_brings_the_player_back_until_it_is_replaced(players, urls):
    [ann] = await players("ann")
    with refused("not_allowed", "Claim a name"):
        await ann.new_recovery_key()
    key = await ann.claim(secrets.token_hex(4))
    assert await ann.claim(secrets.token_hex(4)) is None
    assert (await who(urls[1], code=f" {key.lower().replace('-', ' ')}\n")).id == ann.id
    newer = await ann.new_recovery_key()
    with refused("bad_code"):
        await who(urls[1], code=key)
    assert (await who(urls[1], code=newer)).id == ann.id
    await ann.delete()
    with refused("bad_code"):
        await who(urls[1], code=newer)


@pytest.mark.parametrize("wrong", ["", "K7M4-XACD", "0" * 40, "\x00"])
async def test_guesses_are_limited(clocked, wrong):
    clocked.node.rate_limits.wrong_codes = RateLimit(1, 60, "guesses")
    for code in "bad_code", "limit":
        with refused(code):
            await who(clocked.url, code=wrong)


async def test_devices_are_bounded_and_only_hashes_are_stored(clocked):
    async with connect(clocked.url) as ann:
        key, code = await ann.claim("ann"), (await ann.link_code()).code
        database, random, most = clocked.data.database, clocked.data.random, devices.MOST_DEVICES
        tokens = await database.write(lambda tx: [devices.redeem(tx, random, key, None) for _ in range(most)])
    assert len((await database.read(lambda tx: find(tx, ann.id))).devices) == most
    export = io.BytesIO()
    await database.read(lambda tx: write_export(tx, export))
    stored = repr([export.getvalue(), *[found async for found in clocked.data.store.scan("*", "*")]]).upper()
    assert ann.id.upper() in stored
    for secret in key, code, ann.token, *tokens:
        assert secret.replace("-", "").upper()[-8:] not in stored.replace("-", "")
