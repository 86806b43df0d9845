import asyncio
import json
from contextlib import AsyncExitStack

import pytest
import redis

from impatience_client import Refused, connect
from impatience_server.cli.word_list import read_words
from impatience_server.limits import RateLimit
from impatience_server.records import names, tables
from tests.commands import admin
from tests.faults.witness import eventually
from tests.processes import run_server_command
from tests.racing import refused, start_race
from tests.wires import wire


@pytest.fixture
async def trio(clocked):
    async with AsyncExitStack() as stack:
        yield [await stack.enter_async_context(connect(clocked.url, name=n)) for n in ("ann", "bob", "cy")]


async def appoint(player, *flags):
    await admin("moderator", player.id, *flags)
    await player.until(lambda: player.moderator)


def said(room):
    return [line.text for line in room.view.chat]


async def test_a_host_mutes_and_removes_a_spectator_mid_race_and_undoes_both(trio, tmp_path):
    ann, bob, cy = trio
    host, guest = await start_race(ann, bob, grade="any")
    heckler = await cy.watch(host.code)
    await heckler.say("boo")
    assert f"cy [{cy.id}]: boo" in await admin("chat", host.code, "--data-dir", tmp_path)
    with refused("not_host"):
        await guest.silence(cy.id)
    await host.silence(cy.id)
    with refused("not_allowed", "muted you"):
        await heckler.say("boo")
    assert (heckler.can, [named.name for named in host.view.silenced]) == ([], ["cy"])
    await host.silence(cy.id, False)
    await host.kick(player=cy.id)
    with pytest.raises(Refused, match="removed you"):
        await heckler.until(lambda: False)
    heckler = await cy.watch(host.code)
    with refused("not_allowed", "removed you"):
        await heckler.say("boo")
    assert [named.name for named in host.view.removed] == ["cy"]
    await host.readmit(cy.id)
    await heckler.say("sorry")


async def test_a_blocked_players_chat_is_not_sent_and_others_still_get_it(clocked, trio):
    ann, bob, cy = trio
    own = await ann.create(seats=3)
    rude, other = await bob.join(own.code), await cy.join(own.code)
    await rude.say("before")
    await ann.block(bob.id)
    await rude.say("after")
    await other.say("hello")
    await own.until(lambda: "hello" in said(own))
    assert (said(own), said(other)) == (["hello"], ["before", "after", "hello"])
    async with connect(clocked.url, token=ann.token) as again:
        assert said(await again.watch(own.code)) == ["hello"]
        assert [named.name for named in await again.blocked()] == ["bob"]
        await again.block(bob.id, False)
    await own.until(lambda: said(own) == said(other))


async def test_a_moderator_acts_on_a_report_and_it_is_logged(clocked, trio, tmp_path):
    ann, bob, cy = trio
    await appoint(cy, "--data-dir", tmp_path)
    own, rude = await start_race(ann, bob, grade="any")
    await rude.say("<b>[/x]")
    await rude.play("d")
    await ann.report(bob.id, "chat", own.view.race.id, "rude \x1b[31m")
    [report] = (await cy.moderation.reports()).reports
    assert (report.by.name, report.text, report.pace.commands) == ("ann", "rude [31m", 1)
    assert [line.text for line in report.chat] == ["<b>[/x]"]

    with refused("malformed", "Say why"):
        await cy.moderation.act("mute", " ", report=report.id)
    await cy.moderation.act("mute", "abuse", report=report.id, for_s=60)
    dossier = await cy.moderation.dossier(bob.id)
    assert (dossier.muted, dossier.reports[0].open) == ("for another 1 min", False)
    await eventually(lambda: clocked.node.features["players"]._online._accounts[bob.id].muted_until_ms)
    with refused("not_allowed", "muted you for another 1 min"):
        await rude.say("more")
    await clocked.skip(61)
    await rude.say("sorry")
    action, appointed = (await cy.moderation.actions()).actions
    assert (action.by.name, action.player.name, action.why, appointed.by) == ("cy", "bob", "abuse", None)
    assert (await cy.moderation.reports()).reports == []
    with refused("not_allowed", "operator"):
        await cy.moderation.act("ban", "why not", player=cy.id)


async def test_every_moderators_request_is_refused_to_others_and_at_once_on_dismissal(
    clocked, trio, tmp_path
):
    ann, bob, cy = trio
    await appoint(cy, "--data-dir", tmp_path)
    await cy.moderation.reports()
    # With no word to the node, as if the notice were lost.
    await clocked.data.database.write(lambda tx: tx.execute(tables.players.update().values(moderator=False)))
    for desk in ann.moderation, cy.moderation:
        asks = [desk.reports(), desk.actions(), desk.dossier(bob.id)]
        for measure in "dismiss", "mute", "unmute", "ban", "unban", "rename", "void", "release":
            asks.append(desk.act(measure, "because", player=bob.id, name="x"))
        for ask in asks:
            with refused("not_allowed", "Only a moderator"):
                await ask


async def test_reports_are_limited_paged_and_expire(clocked, trio, tmp_path, monkeypatch):
    ann, bob, cy = trio
    monkeypatch.setattr("impatience_server.features.moderation.queries.PAGE", 2)
    clocked.node.rate_limits.reports = RateLimit(3, 3600, "reports")
    await appoint(cy, "--data-dir", tmp_path)
    for code, arguments in (
        ("malformed", (bob.id, "other", None, "x" * 501)),
        ("not_found", (bob.id, "cheating", "0" * 20)),
        ("not_allowed", (ann.id, "name")),
    ):
        with refused(code):
            await ann.report(*arguments)
    for text, reason in zip("abc", ("name", "chat", "other"), strict=True):
        await ann.report(bob.id, reason, text=text)
    with refused("limit"):
        await ann.report(bob.id, "other")
    first = await cy.moderation.reports()
    second = await cy.moderation.reports(first.next)
    assert (sorted(r.text for r in first.reports + second.reports), second.next) == (["a", "b", "c"], None)
    await clocked.skip(91 * 86_400)
    assert (await cy.moderation.reports()).reports == []


async def test_a_repeated_report_is_one_entry_and_a_cut_list_says_so(trio, tmp_path):
    ann, bob, cy = trio
    for text in "rude", "rude", "and again":
        await ann.report(bob.id, "chat", text=text)
    await cy.report(bob.id, "chat")
    texts = [
        report["text"] for report in json.loads(await admin("reports", "--json", "--data-dir", tmp_path))
    ]
    assert texts == ["rude and again", ""]
    cut = await asyncio.to_thread(run_server_command, "admin", "reports", "--most", 1, "--data-dir", tmp_path)
    assert "Only the first 1 are shown" in cut.stderr


async def test_the_longer_ban_stands_and_the_queue_shows_it(trio, tmp_path):
    ann, bob, cy = trio
    await appoint(cy, "--data-dir", tmp_path)
    await ann.report(bob.id, "cheating")
    await cy.moderation.act("ban", "for good", player=bob.id)
    [report] = (await cy.moderation.reports()).reports
    await cy.moderation.act("ban", "a leftover", report=report.id, for_s=86_400)
    assert report.banned == (await cy.moderation.dossier(bob.id)).banned == "for good"


async def test_a_request_that_is_resent_to_another_node_acts_once(start_server, redis_url):
    nodes = [start_server("--redis", redis_url) for _ in range(2)]
    async with connect(nodes[0].url) as judy, connect(nodes[0].url) as bob:
        await appoint(judy, "--redis", redis_url)
        async with wire(nodes[0].url, token=judy.token) as one, wire(nodes[1].url, token=judy.token) as other:
            mute = {"measure": "mute", "why": "noise", "player": bob.id, "key": "once"}
            answers = await asyncio.gather(one.ask("moderate", **mute), other.ask("moderate", **mute))
        assert [answer["type"] for answer in answers] == ["done"] * 2
        assert [action.measure for action in (await judy.moderation.actions()).actions] == ["mute", "appoint"]


async def test_two_devices_claim_at_once_and_deleting_frees_both_names(clocked, trio):
    ann, bob, cy = trio
    async with connect(clocked.url, code=(await ann.link_code()).code) as phone:
        await asyncio.gather(ann.claim("First"), phone.claim("Second"))
        await bob.report(ann.id, "name")
        await ann.report(bob.id, "name")
        await clocked.skip(91 * 86_400)  # so that both have expired, and neither is swept yet
        await ann.delete()
    await bob.claim("First")
    await cy.claim("Second")


async def test_deleting_oneself_leaves_no_trace_in_reports_or_the_log(trio, tmp_path):
    ann, bob, cy = trio
    await ann.report(bob.id, "name", text="of him")
    await bob.report(cy.id, "name", text="his words")
    await admin("mute", bob.id, "--data-dir", tmp_path)
    await bob.delete()
    [report] = json.loads(await admin("reports", "--json", "--data-dir", tmp_path))
    assert (report["player"]["name"], report["by"]["name"]) == ("cy", "(deleted)")
    exported = await admin("export", "-", "--data-dir", tmp_path)
    assert (exported.count(bob.id), "bob" in exported, "his words" in exported) == (0, False, False)


async def test_all_of_it_outlasts_the_loss_of_redis_and_an_export(
    start_server, redis_server, redis_url, postgres, tmp_path
):
    flags = "--redis", redis_url, "--database", postgres.new_database()
    server = start_server(*flags)
    async with connect(server.url, name="ann") as ann, connect(server.url) as bob:
        await ann.claim("Maria")
        await ann.block(bob.id)
        await ann.report(bob.id, "other", text="kept")
        await admin("ban", bob.id, "--for", "3d", "--why", "spam", *flags)
        await admin("moderator", ann.id, *flags)
    await admin("export", tmp_path / "export", *flags)
    await admin(
        "import",
        tmp_path / "export",
        "--redis",
        other := f"{redis_server.url}/{next(redis_server.databases)}",
    )
    server.stop()
    redis.Redis.from_url(redis_url).flushdb()
    for url in start_server(*flags).url, start_server("--redis", other).url:
        async with connect(url, token=ann.token) as back, connect(url) as copycat:
            assert [named.player for named in await back.blocked()] == [bob.id]
            assert [report.text for report in (await back.moderation.reports()).reports] == ["kept"]
            dossier = await back.moderation.dossier(bob.id)
            assert (dossier.banned, dossier.actions[0].why) == ("for another 3 days", "spam")
            assert (await back.leaderboard()).players == (await back.daily_table()).players == []
            with refused("name_taken"):
                await copycat.claim("Mariа")


async def test_look_alikes_and_the_products_marks_are_refused(clocked, trio):
    ann, bob, cy = trio
    await ann.claim("Maria")
    await cy.claim("Bill")
    for name in "Mariа", "MARIА", "rnaria", "BiII", "Bi1l":
        with refused("name_taken"):
            await bob.claim(name)
    for name in "Fоx", "guest‐12", "bob ✓", "bob [b0t]", "bob ❨host❩", "Mοderator":
        with refused("not_allowed"):
            await bob.claim(name)
    for name in "Mariа", "bob ✓", "bob (host)":
        async with connect(clocked.url, name=name) as guest:
            assert (guest.name[:6], len(guest.notices)) == ("guest-", 1)
    await ann.claim("MARIA")
    await ann.claim("Mario")
    await bob.claim("Mariа")


async def test_look_alikes_that_were_claimed_before_both_stay(clocked, trio):
    await trio[0].claim("Maria")

    def claim_as_format_1_did(tx):
        tx.insert(tables.names, [{"key": names.keys_of("Mariа")[0], "player": trio[1].id, "claimed": True}])

    await clocked.data.database.write(claim_as_format_1_did)
    assert [(await trio[2].profile(name)).player.id for name in ("Maria", "Mariа")] == [
        trio[0].id,
        trio[1].id,
    ]
    await trio[1].claim("MARIА")


async def test_the_operators_words_are_kept_out_of_names_and_chat(start_server, tmp_path):
    (file := tmp_path / "words").write_text("# rude\nidiot\n*spam*\nbad egg\n")
    server = start_server("--words", file)
    async with connect(server.url, name="BigIdiot7") as ann:
        assert ann.name.startswith("guest-")
        with refused("not_allowed", "word"):
            await ann.claim("xxspamxx")
        room = await ann.create()
        for line in "IDIOT!", "an idi0t", "іdіot", "bad, egg":
            with refused("not_allowed", "word"):
                await room.say(line)
        await room.say("idiotic, rude and bad")


@pytest.mark.parametrize("data", [b"\xef\xbb\xbfa b\r\n\r\n*c\r\n", b'"A  b";"*c";', b"a b, *c # d"])
def test_a_word_list_is_read_however_it_was_saved(tmp_path, data):
    (tmp_path / "words").write_bytes(data)
    assert read_words(tmp_path / "words").needles == {" a b ", "c "}


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (b"caf\xe9", "not UTF-8"),
        ("a".encode("utf-16"), "not UTF-8"),
        (b"a\0", "NUL"),
        (b"# none\n*", "must hold 1 to"),
    ],
)
def test_a_word_list_that_cannot_be_used_is_named(tmp_path, data, fault):
    (tmp_path / "words").write_bytes(data)
    with refused("malformed", fault):
        read_words(tmp_path / "words")
