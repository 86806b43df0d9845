import asyncio
from contextlib import suppress
from functools import partial

import msgspec

from impatience_protocol import messages, requests
from impatience_protocol.errors import Code, Refused
from impatience_protocol.views import RoomView, Settings
from impatience_server.caller import Caller
from impatience_server.features.feature import Feature, Handler, Handlers, Turn
from impatience_server.features.rooms.following import Following
from impatience_server.features.seating import SeatTaken, execute, open_room, return_to, take_seat
from impatience_server.live.directory import NO_ROOM
from impatience_server.live.last_rooms import last_rooms
from impatience_server.live.listings import listed
from impatience_server.live.store.buckets import DAY_MS, player_bucket, put, read
from impatience_server.live.store.contract import StoreDown
from impatience_server.node import Node
from impatience_server.notices import Notice
from impatience_server.records.players import hash_of
from impatience_server.room.options import with_options
from impatience_server.room.policy import Policy
from impatience_server.room.state import RoomState

_COMMANDS = (
    requests.Play, requests.Resign, requests.Ready, requests.Say, requests.Start, requests.Configure,
    requests.AddBot, requests.Readmit, requests.Sit, requests.EndRace, requests.Silence,
)  # fmt: skip


class PutOut(Notice):
    """The host has removed a spectator. Whoever had a seat is put out by the room itself."""

    player: str
    room: str


class Rooms(Feature):
    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self._following = Following(node)

    def handlers(self) -> Handlers:
        return {
            requests.Create: Handler(Turn.ALONE, self.create),
            requests.Join: Handler(Turn.ALONE, self.come_in),
            requests.Watch: Handler(Turn.ALONE, self.come_in),
            requests.Leave: Handler(Turn.ALONE, self.leave),
            requests.Kick: Handler(Turn.ALONE, self.kick),
            requests.GetRooms: Handler(Turn.LOOKUP, self.public_rooms),
            requests.Ping: Handler(Turn.ALONE, self.ping),
            **dict.fromkeys(_COMMANDS, Handler(Turn.COMMAND)),
        }

    def start(self) -> None:
        self.node.notices.on(SeatTaken, self._seat_taken)
        self.node.notices.on(PutOut, self._put_out)
        self._following.start()

    def missed_notices(self) -> None:
        self.node.tasks.start(self._following.accounts())

    async def create(self, caller: Caller, request: requests.Create) -> messages.Entered:
        settings, seed = with_options(Settings(), None, request.options)
        open_new = partial(open_room, caller, request.key, settings, Policy(), seed, seated=request.seated)
        if not request.again:
            return messages.Entered(request.id, await open_new())
        store, bucket = self.node.store, player_bucket(caller.actor.player)
        terms = hash_of(msgspec.json.encode([settings, seed]).decode())[:16]
        hosted = (await read(store, bucket, "hosted", dict[str, str])).value or {}
        if terms in hosted and await self.node.peek(hosted[terms]):
            with suppress(Refused):
                return messages.Entered(request.id, await return_to(caller, hosted[terms]))
        view = await open_new()
        await store.commit(bucket, [put("hosted", {terms: view.code}, DAY_MS)])
        return messages.Entered(request.id, view)

    async def come_in(self, caller: Caller, request: requests.Join | requests.Watch) -> messages.Entered:
        wrong_codes = self.node.rate_limits.wrong_codes
        try:
            wrong_codes.check(caller.address, asyncio.get_running_loop().time())
        except Refused:
            # Someone else's guessing, behind the same address, must not keep a racer from their seat.
            if not await self._is_own(caller.actor.player, request.room):
                raise
        try:
            return messages.Entered(request.id, await self._enter(caller, request))
        except Refused as refusal:
            if refusal.code == Code.NO_SUCH_ROOM:
                caller.spend(wrong_codes)
            raise

    async def leave(self, caller: Caller, request: requests.Leave) -> messages.Done:
        room, viewer = caller.rooms.get(request.room, (None, None))
        if room and viewer and viewer.is_seated:
            await execute(caller, room, request)
        caller.exit(request.room)
        return messages.Done(request.id)

    async def kick(self, caller: Caller, request: requests.Kick) -> messages.Done:
        room, viewer = caller.room(request.room)
        if viewer.code != room.log.code:
            raise Refused(Code.NOT_ALLOWED, "That code is for watching only.")
        player = request.player
        is_spectator = player not in room.log.room.lobby.kicked and not room.log.room.member(player)
        await execute(caller, room, request)
        if is_spectator and player in room.log.room.lobby.kicked:
            with suppress(StoreDown):  # they have lost their voice in any case
                await self.node.notices.publish(PutOut(player, room.log.code))
        return messages.Done(request.id)

    async def public_rooms(self, caller: Caller, request: requests.GetRooms) -> messages.RoomsAnswer:
        return messages.RoomsAnswer(request.id, await listed(self.node.store))

    async def ping(self, caller: Caller, request: requests.Ping) -> messages.Done:
        return messages.Done(request.id)

    async def _is_own(self, player: str, code: str) -> bool:
        """Whether the player has lately sat in the room, or has been given a seat there, as for a match."""
        recent, room = await asyncio.gather(last_rooms(self.node.store, player), self.node.peek(code))
        return code in recent or bool(room and room.member(player))

    def _seat_taken(self, taken: SeatTaken) -> None:
        for caller in self.node.connections.of(taken.player):
            if caller.actor.connection < taken.connection:
                caller.give_up_seat(taken.room)

    def _put_out(self, out: PutOut) -> None:
        for caller in self.node.connections.of(out.player):
            caller.show_out(out.room, "The host has removed you from the room.")

    async def _enter(self, caller: Caller, request: requests.Join | requests.Watch) -> RoomView:
        code, leads_to = await self.node.directory.resolve(request.room)
        if code not in caller.rooms:
            caller.check_room_for_another()
        async with self.node.rooms.hold(leads_to) as room:
            if code not in (leads_to, room.log.room.lobby.watch_code):
                raise Refused(Code.NO_SUCH_ROOM, NO_ROOM)
            if isinstance(request, requests.Watch):
                if room.audience.attendance.spectators >= self.node.limits.spectators:
                    raise Refused(Code.LIMIT, "This room has as many spectators as it can hold.")
                return caller.enter(room, code, seated=False)
            if code != leads_to:
                raise Refused(Code.NOT_ALLOWED, "That code is for watching only.")
            view = await take_seat(caller, room, resume=request.resume, wait=request.wait)
            if request.race and self._has_lost_moves(room.log.room, caller.actor.player, request):
                room.call_off(request.race)
            return view

    def _has_lost_moves(self, room: RoomState, player: str, join: requests.Join) -> bool:
        """Whether to believe a racer who has had more commands answered than the log holds.

        After a power cut no node knows. The racer could be lying, so there must have been an outage.
        """
        racer = room.race.by_player.get(player) if room.race and room.race.id == join.race else None
        return bool(racer and racer.n < join.n and room.outage_ms and self.node.store.can_roll_back)


FEATURE = Rooms
