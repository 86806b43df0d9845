"""The real command, in pseudo-terminals."""

import asyncio
import io
import json
import os
import signal
import socket
import subprocess

import pytest

from impatience_client import cli, dump_replay
from tests.processes import free_port, wait_for
from tests.racing import game, play_all, start_race
from tests.terminal.typing_moves import keys_for

SEED, MOVES = game("won")
LOOPBACK = ("--bind", "127.0.0.1")


def descendants(pid):
    rows = subprocess.run(
        ["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True
    ).stdout.splitlines()
    parents = dict(map(int, row.split()) for row in rows)
    found = [child for child, parent in parents.items() if parent == pid]
    for known in found:
        found += [child for child, parent in parents.items() if parent == known]
    return found


def are_gone(pids):
    command = ["ps", "-o", "stat=", "-p", ",".join(map(str, pids))]
    return all(
        state[0] == "Z" for state in subprocess.run(command, capture_output=True, text=True).stdout.split()
    )


def is_restored(terminal):
    def undone(on, off):
        return terminal.output.rfind(off) > terminal.output.rfind(on) >= 0

    modes = [(b"?1049h", b"?1049l"), (b"?25l", b"?25h"), (b"?1000h", b"?1000l")]
    return terminal.modes() == terminal.modes_before and all(undone(*mode) for mode in modes)


async def test_two_terminals_on_one_machine_race_to_the_results(console, bob):
    keys = await keys_for(bob, "munger", SEED, MOVES)
    host = console("host", *LOOPBACK, "--port", 0, "--seed", SEED, "--name", "ann")
    guest = console(*host.wait_for(r"impatience (join \S+)")[1].split(), "--name", "cy")
    for terminal in guest, host:
        terminal.wait_for("when you are ready")
        terminal.type("\r")
    for terminal in guest, host:
        terminal.wait_for("home 0/52")
    guest.type("".join(keys[:30]))
    guest.wait_for("home [1-9]")
    host.type("".join(keys))
    guest.wait_for(r"ann +52")
    guest.type("xy")
    host.wait_for("You win!")
    guest.wait_for("You came 2nd")

    servers = descendants(host.process.pid)
    host.type("\x03")
    host.wait_for("stops for everyone")
    for terminal in guest, host:
        terminal.type("\x03")
        assert terminal.wait_for_exit() == 0 and is_restored(terminal)
    assert servers and wait_for(lambda: are_gone(servers))


def test_play_asks_nothing_outlives_its_server_and_offers_the_race_after_a_crash(console):
    first = console("play", "--deal", 1, "--bot", "gentle", LANG="C")
    first.wait_for(r"Tortoise \[bot\]")
    first.wait_for("home 0/52")
    os.kill(descendants(first.process.pid)[0], signal.SIGKILL)
    first.type("dd")
    first.wait_for(r"Kh .*\n \. 22 \.")  # its face shows only once the draw is stored
    assert first.output.isascii()
    servers = descendants(first.process.pid)
    first.process.kill()
    first.process.wait()
    wait_for(lambda: are_gone(servers))

    again = console(NO_COLOR="1")
    again.wait_for("Resume your race")
    again.type("y")
    again.wait_for("░ 22 ░")
    assert {(cell.fg, cell.bg) for row in again.screen.buffer.values() for cell in row.values()} == {
        ("default",) * 2
    }
    again.process.terminate()
    assert again.wait_for_exit() == 0 and is_restored(again)


def test_a_tournament_is_hosted_at_a_public_url_on_redis_and_taken_up_again(console, redis_url, redis_server):
    flags = *LOOPBACK, "--port", 0, "--public-url", "https://localhost/cards", "--redis", redis_url
    host = console("tournament", "--best-of", 3, *flags)
    code = host.wait_for(r"impatience join https://localhost/cards/t/(\w{9})")[1]
    host.type("\x03")
    assert host.wait_for_exit() == 0
    console("tournament", code, *flags).wait_for(r"best of 3(.*\n)*.*You organise it")
    assert f"db{redis_url.rpartition('/')[2]}" in redis_server.client.info("keyspace")


async def test_a_saved_file_plays_with_no_server_running_and_a_race_by_its_id(console, bob, url, tmp_path):
    (room,) = await start_race(bob, seed=SEED)
    await play_all(room, MOVES)
    replay = await bob.replay((await room.finished()).race)
    (tmp_path / "saved.json").write_bytes(dump_replay(replay))
    for terminal in console("replay", "saved.json"), console("replay", replay.race, "--server", url):
        await asyncio.to_thread(terminal.wait_for, "move 0/117")
    assert json.loads((tmp_path / "settings.json").read_text())["server"] == url


def test_what_cannot_be_done_gets_one_sentence_and_a_restored_terminal(console, url):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        failures = {
            "No room has that code": console("join", "aaa", "aaa", "--server", url),
            "no server is listening": console("watch", "--server", f"http://127.0.0.1:{free_port()}"),
            "in use": console("host", *LOOPBACK, "--port", taken.getsockname()[1]),
            "Redis": console("host", *LOOPBACK, "--port", 0, "--redis", f"redis://127.0.0.1:{free_port()}"),
        }
        for cause, terminal in failures.items():
            assert terminal.wait_for_exit() == 1 and is_restored(terminal)
            last_words = terminal.output.rpartition(b"\x1b")[2].decode()
            assert cause in last_words and last_words.count("\n") == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["play"], "needs a terminal"),
        (["play", "--seed", "a/b"], "A seed is"),
        (["play", "--seed", "a", "--deal", "1"], "not both"),
        (["--name", "n" * 25], "A name is"),
        (["join", "http://127.0.0.1/nowhere"], "not an invite"),
        (["tournament", "--at", "teatime"], "not a time"),
        (["tournament", "--format", "arena", "--best-of", "3"], "--best-of is for --format knockout"),
        (["tournament", "AAAAAAAAA", "--rounds", "2"], "not both"),
        (["tournament", "AAAAAA"], "No tournament has that code"),
        (["replay", "missing.json"], "Cannot read missing.json"),
    ],
)
def test_bad_arguments_are_refused_before_anything_starts(arguments, cause, monkeypatch):
    monkeypatch.setattr("sys.argv", ["impatience", *arguments])
    monkeypatch.setattr("sys.stdin", io.StringIO())
    with pytest.raises(SystemExit, match=cause) as ending:
        cli.main()
    assert "\n" not in ending.value.code
