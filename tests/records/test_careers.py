"""What a player comes back to, held against both databases."""

from functools import partial

from impatience_protocol.players import Score
from impatience_server.features.matchmaking import leaderboard as leaderboards
from impatience_server.records.ratings import Rating
from tests.records.histories import history, leaderboard, profile, record_win, set_rating, sign_up, void


async def test_a_career_has_a_graph_a_score_against_the_viewer_and_filters(data):
    ann, bob, cy = await sign_up(data, "ann", "bob", "cy")
    won = await record_win(data, ann, bob, rated=True, at_ms=1000)
    lost = await record_win(data, cy, ann, rated=True, at_ms=2000)
    friendly = await record_win(data, ann, bob, at_ms=3000)
    crowd = await record_win(data, bob, cy, ann, at_ms=4000)
    await void(data, await record_win(data, ann, cy, rated=True, at_ms=5000))
    [record] = (await profile(data, ann)).records
    start, up, down = (point.rating for point in record.graph)
    assert start == 1500 < up > down == record.rating
    assert (await profile(data, ann, bob)).against_you == Score(races=3, yours=1, theirs=2)
    assert (await profile(data, ann)).against_you is None

    async def races(viewer=ann, **filters):
        return (await history(data, ann, viewer, **filters)).races

    assert [run.race for run in await races(only="rated")] == [lost, won]
    assert [run.race for run in await races(only="won", rival=bob.id)] == [friendly, won]
    assert [(run.race, run.ghost) for run in await races(cy, rival=bob.id)] == [(crowd, False)]
    assert [run.player for run in (await data.recorder.replay(lost)).racers] == [cy.id, ann.id]


async def test_a_players_own_line_is_the_one_on_the_leaderboard_whatever_the_page(data, monkeypatch):
    players = await sign_up(data, *"abcdef")
    for first, ms in (0, 500), (2, 400), (4, 500):
        await record_win(data, *players[first : first + 2], rated=True, ms=ms)
    for by in "rating", "time":
        table = partial(leaderboard, data, by, None)
        lines = {leader.player: leader for leader in (await table()).players}
        with monkeypatch.context() as patch:
            patch.setattr(leaderboards, "PAGE", 1)
            assert [(await table(one.id)).own for one in players] == [lines.get(one.id) for one in players]


async def test_the_provisional_rank_below_the_established_on_the_page_and_off_it(data, monkeypatch):
    monkeypatch.setattr(leaderboards, "PAGE", 1)
    players = await sign_up(data, "high but new", "new", "established", "lower")
    ratings = (
        Rating(50, races=9),
        Rating(40, races=20, lacks_rivals=True),
        Rating(20, races=10),
        Rating(9, races=10),
    )
    for player, rating in zip(players, ratings, strict=True):
        await set_rating(data, player, rating)
    pages = [await leaderboard(data, asker=player.id) for player in players]
    assert ([page.own.rank for page in pages], pages[0].players[0].name) == ([3, 4, 1, 2], "established")
