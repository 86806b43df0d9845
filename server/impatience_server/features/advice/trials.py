"""Judges every time trial, even one that nobody asks about, for a profile's trend of mistakes."""

from functools import partial

from sqlalchemy import select

from impatience_protocol.players import Profile
from impatience_server.database.transaction import Transaction
from impatience_server.engine.solver.judgement import Judgement
from impatience_server.features.advice.analyst import Analyst
from impatience_server.features.advice.puzzles import note_mistakes
from impatience_server.features.advice.tables import SCHEMA, judged_runs
from impatience_server.jobs.dealer import JudgeMoves
from impatience_server.node import Node
from impatience_server.records import races
from impatience_server.records.events import RacesRecorded
from impatience_server.room.policy import TIME_TRIAL

EVERY_S = 30

_AT_ONCE = 50


@SCHEMA.on(RacesRecorded)
def _await_judgement(tx: Transaction, recorded: RacesRecorded) -> None:
    trials = [race for race in recorded.races if race.mode == TIME_TRIAL and race.players[0]]
    tx.upsert(judged_runs, [{"player": race.players[0], "race": race.id} for race in trials])


async def judge_waiting(node: Node, analyst: Analyst) -> None:
    """Nodes may all do this at once."""
    node.database.check_up()
    waiting = select(judged_runs.c.race).where(judged_runs.c.mistakes.is_(None)).limit(_AT_ONCE)
    for race in (await node.database.read(lambda tx: races.load(tx, tx.scalars(waiting).all()))).values():
        replay = race.replay
        judgement = await analyst.answer(
            JudgeMoves(replay.variant, replay.seed, replay.racers[0].moves), Judgement, None
        )
        note = partial(
            note_mistakes, player=race.players[0] or "", replay=replay, seat=0, mistakes=judgement.mistakes
        )
        await node.database.write(note)


def add_mistakes(tx: Transaction, profile: Profile) -> None:
    if trials := {trial.race: trial for record in profile.trials for trial in record.trend}:
        theirs = judged_runs.c.player == profile.player.id, judged_runs.c.race.in_(trials)
        for row in tx.execute(judged_runs.select().where(*theirs)):
            trials[row.race].mistakes = row.mistakes
