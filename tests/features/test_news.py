"""The front page's news is pushed, and only when it has changed."""

import asyncio
from random import Random

from impatience_client import connect
from impatience_protocol.news import Counts, News, NewsChange
from impatience_protocol.views import Listing, Settings
from impatience_server.features.news.feature import LOOK_S
from tests.racing import begin, score_one, start_race
from tests.wires import wire


def test_a_change_rebuilds_the_news_and_repeats_no_line():
    random, news = Random(1), News()
    rooms = [Listing(f"ROOM{n}", "lobby", Settings(), [], 0, joinable=True) for n in range(8)]
    for _ in range(200):
        later = News(Counts(random.randrange(2)), random.sample(rooms, random.randrange(4)))
        change = NewsChange.between(news, later)
        assert change.applied_to(news) == later
        assert not any(line in news.rooms for line in change.rooms or ())
        assert (change.counts is None, change.results) == (news.counts == later.counts, None)
        news = later


async def test_counts_lists_and_results_reach_a_follower_on_another_node(start_server, redis_url):
    here, there = [start_server("--redis", redis_url, "--limits", "off").url for _ in range(2)]
    async with (
        connect(here) as visitor,
        connect(there, name="Ann") as ann,
        connect(there, name="Bob") as bob,
        connect(there) as cy,
    ):
        assert (await visitor.follow_news()).results == []
        cup = await cy.create_tournament(public=True)
        queued = asyncio.create_task(cy.quick_match())
        private = await start_race(ann, bob)
        await score_one(private[0])
        for room in private:
            await room.resign()
        await private[0].finished()
        winner, loser = await start_race(ann, bob, public=True)
        await visitor.until(lambda: visitor.news.counts == Counts(online=4, waiting=1, racing=2))
        await visitor.until(lambda: [room.names for room in visitor.news.rooms] == [["Ann", "Bob"]])
        assert [one.code for one in visitor.news.tournaments] == [cup.code]
        queued.cancel()

        await score_one(winner)
        for room in winner, loser:
            await room.resign()
        await winner.finished()
        [daily] = await begin(await bob.play_daily())
        await score_one(daily)
        await daily.resign()
        await visitor.until(lambda: len(visitor.news.results) > 1 and visitor.news.counts == Counts(4))
        assert [(one.name, one.text, one.replay) for one in visitor.news.results] == [
            ("Bob", "got 1 home in the daily deal", False),
            ("Ann", "won a race with 1 home", True),
        ]


async def test_nothing_is_sent_while_nothing_changes_or_after_unfollowing(start_server):
    url = start_server().url
    async with connect(url) as follower, connect(url) as host, wire(url) as gone:
        await gone.ask("follow_news")
        await gone.ask("unfollow_news")
        await follower.follow_news()
        heard = []
        follower.on_change(lambda: heard.append(follower.news))
        await asyncio.sleep(1.2 * LOOK_S)  # for silence there is no condition to wait on
        assert heard == []
        await host.create(public=True)
        await follower.until(lambda: follower.news.rooms)
        await gone.ask("ping")
        assert len(heard) == 1
        assert "news_changed" not in [message["type"] for message in gone.heard]
