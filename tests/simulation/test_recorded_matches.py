"""Recorded matches under every fault. The auditor and the records check them as they do any race."""

import asyncio
from collections import Counter

import pytest

from impatience_server.features.matchmaking import recordings
from tests.simulation.players import Person
from tests.simulation.world import World, simulate

SEEDS = range(1, 21)


class Hurried(Person):
    """Has one short quick match after another, and waits for nobody. Now and then they pry."""

    async def _find_room(self):
        rng, world = self._rng, self._world
        if world.auditor.races and rng.random() < 0.2:
            race = rng.choice(list(world.auditor.races))
            if rng.random() < 0.5:
                await self.player.replay(race)
            return await self.player.watch(world.auditor.races[race].code)
        async with asyncio.timeout(4):
            return await self.player.quick_match(wait_s=0)

    async def _take_turn(self, room):
        if room.view.result or not any(member.player == self.player.id for member in room.view.members):
            await room.leave()
        elif room.view.race and self._rng.random() < 0.15:
            await room.resign()
        else:
            await super()._take_turn(room)


async def story(world):
    world.kind_of_person = Hurried
    await World.run(world)


def test_recordings_stay_sealed_and_count_once_under_faults():
    seen = sum((simulate(seed, story=story).seen for seed in SEEDS), Counter())
    assert [name for name in ("recorded match", "sealed", "rollback", "kill") if not seen[name]] == []


def test_a_deal_that_opens_with_its_first_run_is_caught(monkeypatch):
    monkeypatch.setattr(recordings.sealed_deals, "still_sealed", lambda *_: set())
    with pytest.raises(AssertionError, match="a seed was sent before"):
        for seed in SEEDS:
            simulate(seed, story=story)
