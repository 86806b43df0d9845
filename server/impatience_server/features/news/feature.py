"""While anyone follows the news, the node works it out once for them all, and pushes what has changed."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace

from impatience_protocol import messages, requests
from impatience_protocol.news import News, NewsChange
from impatience_server.caller import Caller, send_to_all
from impatience_server.database.transaction import Transaction
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.features.news.census import Census
from impatience_server.features.news.results import recent_results
from impatience_server.live.listings import listed
from impatience_server.node import Node
from impatience_server.outage import Outage
from impatience_server.room.decide import Actor

LOOK_S = 2
# The bigger a push and its audience, the longer the pause after it, up to a limit.
BYTES_PER_S = 30_000
FOLLOWERS_PER_S = 100
LONGEST_PAUSE_S = 30


class FrontPageNews(Feature):
    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self._census = Census(node)
        self._news = News()  # as every follower has it
        self._followers: dict[int, Caller] = {}  # by connection
        self._looking = asyncio.Lock()

    def handlers(self) -> Handlers:
        return {
            requests.FollowNews: Handler(Turn.LOOKUP, self.follow),
            requests.UnfollowNews: Handler(Turn.ALONE, self.unfollow),
        }

    def start(self) -> None:
        self.node.tasks.repeat(LOOK_S, self._census.tell_others)
        self.node.tasks.repeat(LOOK_S, self._push)

    def farewell(self, actor: Actor) -> None:
        self._followers.pop(actor.connection, None)

    async def follow(self, caller: Caller, request: requests.FollowNews) -> messages.NewsAnswer:
        async with self._looking:
            if not self._followers:
                self._news = await self._look()
            self._followers[caller.actor.connection] = caller
        return messages.NewsAnswer(request.id, self._news)

    async def unfollow(self, caller: Caller, request: requests.UnfollowNews) -> messages.Done:
        self.farewell(caller.actor)
        return messages.Done(request.id)

    async def _push(self) -> None:
        if not self._followers:
            return
        async with self._looking:
            old, self._news = self._news, await self._look()
            if self._news == old:
                return
            changed = messages.NewsChanged(NewsChange.between(old, self._news))
            sent_bytes = send_to_all(self._followers.values(), changed, may_wait=True)
        pause_s = max(sent_bytes / BYTES_PER_S, len(self._followers) / FOLLOWERS_PER_S)
        await asyncio.sleep(max(0, min(pause_s, LONGEST_PAUSE_S) - LOOK_S))

    async def _look(self) -> News:
        """The news as it is now. What an outage hides stays as it was."""
        news = self._news
        with suppress(Outage):
            news = replace(await self.node.database.read(self._read), rooms=news.rooms)
        with suppress(Outage):
            news = replace(news, rooms=await listed(self.node.store))
        return replace(news, counts=self._census.total())

    def _read(self, tx: Transaction) -> News:
        news = News(results=recent_results(tx))
        for feature in self.node.features.values():
            if isinstance(feature, Feature):
                feature.add_to_news(tx, news)
        return news


FEATURE = FrontPageNews
