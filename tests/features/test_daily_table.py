"""A day's table that is longer than a page, on the database alone."""

from contextlib import closing

from impatience_server.features.daily import days
from impatience_server.features.daily.table import ROWS, daily_table
from impatience_server.records import players, races
from tests.records.histories import won_race
from tests.records.recorded_matches import Club


def test_a_deleted_player_is_neither_counted_nor_ahead_of_anyone():
    with closing(Club()) as club:
        day, everyone = days.day_of(club.tx.now_ms), club.sign_up(*[f"p{n}" for n in range(ROWS + 3)])
        records = [won_race(player, ms=ms) for ms, player in enumerate(everyone, 1000)]
        for record in records:
            record.sealed_deal, record.entered = days.contest_of("munger", day), [0]
        races.insert(club.tx, records)
        players.erase(club.tx, [everyone[0].id])
        table = daily_table(club.tx, "munger", day, everyone[-1].id)
    assert (table.own.rank, table.entrants) == (ROWS + 2, ROWS + 2)
