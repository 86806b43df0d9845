"""What a player can ask for that needs the server first, such as a race, a room or a replay."""

from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from typing import Any, cast

from msgspec.structs import replace

from impatience_client import Player, Refused, Room, Tournament
from impatience_client.terminal.hosting import Hosting
from impatience_client.terminal.local_time import time_zone
from impatience_client.terminal.pages.linking import LinkingPage
from impatience_client.terminal.pages.person import person_menu
from impatience_client.terminal.pages.profile import ProfilePage
from impatience_client.terminal.pages.replay import ReplayPage, load_track
from impatience_client.terminal.pages.room_form import RoomForm
from impatience_client.terminal.pages.tournament.auto_join import CALLED
from impatience_client.terminal.pages.tournament_form import TournamentForm
from impatience_client.terminal.pages.tournaments import my_events_menu, tournaments_menu
from impatience_client.terminal.router import Router
from impatience_client.terminal.ui.dialogs import Item
from impatience_client.terminal.ui.page import Shell
from impatience_client.terminal.ui.racers import is_racing
from impatience_client.terminal.ui.routes import Bot, Taught
from impatience_client.terminal.ui.words import BACK_IN_RACE
from impatience_protocol.boards import LADDER, Lesson, Strength, VariantId
from impatience_protocol.errors import Code
from impatience_protocol.invites import WATCH_CODE_LENGTH, Invite, parse_invite
from impatience_protocol.replay import Replay
from impatience_protocol.requests import RoomOptions
from impatience_protocol.text import plain
from impatience_protocol.tournaments import TournamentOptions
from impatience_protocol.views import Named, Settings

_PRACTICE_S = 3600


class UseCases(Router):
    """Each asks the server behind a busy page, and then opens the page that follows. Pages see `Routes`."""

    def __init__(self, app: Shell) -> None:
        super().__init__(app)
        self._commanded = False
        self._announced: str | None = None  # the room of the last call that had to wait

    def run_command(self, command: Callable[["UseCases"], object]) -> None:
        """Does what the command line asked for. If that is refused, the app ends with the reason."""
        self._commanded = True
        try:
            command(self)
        finally:
            self._commanded = False

    def race_bots(self, options: RoomOptions, strength: Bot | None = None, bots: int = 1) -> None:
        async def open_room(player: Player) -> Room:
            chosen = strength or self._login.settings.values.bot
            bot = await _bot_on_rung(player) if chosen == "ladder" else chosen
            room = await player.create(**self._usual(options | {"seats": 1 + bots}))
            for _ in range(bots):
                await room.add_bot(bot)
            return room

        self._wait("Finding a deal…", self._race(open_room))

    def practise(self, options: RoomOptions) -> None:
        alone: RoomOptions = {"seats": 1, "undo": True, "retries": True, "countdown_s": 0}
        options = self._usual(alone | {"time_limit_s": _PRACTICE_S} | options)
        self._wait("Finding a deal…", self._race(lambda player: player.create(**options)))

    def practise_from(self, variant: str, seed: str, moves: list[str]) -> None:
        game = cast(VariantId, variant)
        self._wait("Setting out the cards…", self._race(lambda player: player.practise(game, seed, moves)))

    def lesson(self, variant: Taught) -> None:
        async def begin() -> None:
            lesson = await (await self._login.ready()).lesson(variant)
            await self._race(lambda player: player.practise(variant, lesson.seed), lesson)
            self._login.settings.change_identity(new=False)

        self._wait("Setting out the cards…", begin())

    def enter(self, player: Player, room: Room, lesson: Lesson | None = None) -> None:
        """Whoever comes back to a guided game gets its guide back."""
        if lesson or room.view.mode != "lesson" or not is_racing(room.view):
            return super().enter(player, room, lesson)

        async def resume() -> None:
            self.enter(player, room, await player.lesson(cast(Taught, room.view.settings.variant)))

        self._wait("Setting out the cards…", resume())

    def time_trial(self, variant: VariantId) -> None:
        self._wait("Finding a deal…", self._race(lambda player: player.time_trial(variant)))

    def play_daily(self, variant: VariantId) -> None:
        self._wait("Finding a deal…", self._race(lambda player: player.play_daily(variant)))

    def ghost(self, race: str, seat: int | None) -> None:
        self._wait("Raising the ghost…", self._race(lambda player: player.race_ghost(race, seat)))

    def open_room(self, options: RoomOptions, *, for_the_network: bool = False, seated: bool = True) -> None:
        async def open_room() -> None:
            player = await self._as_host(for_the_network)
            room = await player.host(**self._usual(options))
            if not seated and "sit" in room.can:
                await room.sit(False)
            self.enter(player, room)

        self._wait("Opening a room…", open_room())

    def open_tournament(self, options: TournamentOptions, *, for_the_network: bool = False) -> None:
        async def open_tournament() -> None:
            player = await self._as_host(for_the_network)
            usual = cast(TournamentOptions, self._usual({})) | {"time_zone": time_zone()}
            self._show_tournament(player, await player.create_tournament(**usual | options))

        self._wait("Opening a tournament…", open_tournament())

    def tournaments(self) -> None:
        async def show_menu() -> None:
            listings = await (await self._login.ready()).tournaments()
            form = TournamentForm(self._app, partial(self.open_tournament, for_the_network=True))
            self._app.open_page(tournaments_menu(self._app, listings, form))

        self._wait("Asking the server…", show_menu())

    def my_events(self) -> None:
        async def show_menu() -> None:
            listings = await (await self._login.ready()).tournaments(own=True)
            self._app.open_page(my_events_menu(self._app, listings))

        self._wait("Asking the server…", show_menu())

    def challenge_friends(self, rival: str | None = None) -> None:
        async def challenge() -> None:
            player = await self._as_host(for_the_network=rival is None)
            cup = await player.challenge(rival, **cast(TournamentOptions, self._usual({})))
            room = await cup.play_round()
            self._show_tournament(player, cup)
            self.enter(player, room)

        self._wait("Making a challenge…", challenge())

    def edit_tournament(self, cup: Tournament) -> None:
        async def save(options: TournamentOptions) -> None:
            await cup.edit(**options)
            form.close()

        only = () if cup.view.status == "open" else ("title", "description")
        form = TournamentForm(self._app, save, cup.view.settings, "Edit the tournament", "save", only)
        self._app.open_page(form)

    def run_again(self, cup: Tournament) -> None:
        async def again(options: TournamentOptions) -> None:
            self._show_tournament(await self._login.ready(), await cup.again(**options))

        def submit(options: TournamentOptions) -> None:
            self._wait("Opening a tournament…", again(options))

        settings = replace(cup.view.settings, starts_at_ms=None, weekly=False)
        self._app.open_page(TournamentForm(self._app, submit, settings, "Run it again"))

    def tournament(self, code: str) -> None:
        """Only looks."""

        async def look() -> None:
            player = await self._login.ready()
            self._show_tournament(player, await player.watch_tournament(code))

        self._wait("Asking the server…", look())

    def answer_call(self) -> None:
        """Opens a tournament that calls the player from another page, once they neither race nor type."""
        call = self._login.player and self._login.player.called
        if not (call and call.room) or call.room == self._answered:
            return
        if not (self.is_typing or any(page.racing for page in self._app.pages)):
            self._answered = call.room
            self.tournament(call.tournament)
        elif call.room != self._announced:
            self._announced = call.room
            self._app.tell(f"{plain(call.title)}: {CALLED}", "accent")
            self._app.bell()

    def watch_best(self) -> None:
        async def watch() -> None:
            player = await self._login.ready()
            try:
                self.enter(player, await player.watch())
            except Refused as refusal:
                if refusal.code != Code.NOT_FOUND:
                    raise
                replay = await player.featured_replay()
                seat = replay.standings[0].seat
                page = ReplayPage(self._app, player, replay, seat, await load_track(player, replay, seat))
                page.stand_in()
                self._app.open_page(page)

        self._wait("Looking for a race…", watch())

    def follow_invite(self, typed: str, *, watching: bool = False) -> None:
        """Takes a code, a link, or the whole command that a lobby shows."""
        self.accept(parse_invite(typed), watching=watching or "impatience watch " in typed)

    def accept(self, invite: Invite, *, watching: bool = False) -> None:
        async def accept() -> None:
            player = await (self._login.go(invite.server) if invite.server else self._login.ready())
            if invite.tournament:
                await self._attend(player, invite.tournament, watching)
            elif invite.code and (watching or len(invite.code) == WATCH_CODE_LENGTH):
                self.enter(player, await player.watch(invite.code))
            elif invite.code:
                await self._take_seat(player, invite.code)
            elif invite.ghost and not watching:
                # The lobby comes first: whoever follows a link may never have played.
                self.enter(player, await player.race_ghost(invite.race or "", invite.seat))
            else:
                await self._replay(invite.race or "", invite.seat)

        self._wait("Joining…", accept())

    def replay(self, race: str | Replay, seat: int | None = None) -> None:
        self._wait("Fetching the replay…", self._replay(race, seat))

    def own_review(self, room: Room) -> None:
        async def show() -> None:
            self.review(await room.review())

        self._wait("Reviewing your game…", show())

    def host(self) -> None:
        values = self._login.settings.values
        settings = Settings(variant=values.variant, grade=values.grade)
        submitted = partial(self.open_room, for_the_network=True)
        self._app.open_page(RoomForm(self._app, settings, submitted, is_new=True))

    def person(self, who: Named, race: str | None = None, more: Sequence[Item] = ()) -> None:
        is_elsewhere = not isinstance(self._app.page, ProfilePage)
        profile: list[Item] = [("See their profile", partial(self.profile, who.player))] * is_elsewhere

        async def show_menu() -> None:
            player = await self._login.ready()
            self._app.open_page(await person_menu(self._app, player, who, race, profile, more))

        self._wait("Asking the server…", show_menu())

    def link_device(self) -> None:
        async def show_code() -> None:
            player = await self._login.ready()
            before = await player.devices()
            self._app.open_page(LinkingPage(self._app, player, await player.link_code(), before))

        self._wait("Asking for a code…", show_code())

    async def _attend(self, player: Player, code: str, watching: bool) -> None:
        cup = await player.watch_tournament(code)
        if not watching and "join" in cup.you.can:
            await cup.join()
        page = self._show_tournament(player, cup)
        if watching and not (cup.is_over or cup.you.room):
            page.auto_join.follow()

    async def _as_host(self, for_the_network: bool) -> Player:
        """`for_the_network` swaps a private server for one that others can reach."""
        if for_the_network and self._login.is_private:
            return await self._login.go(Hosting())
        return await self._login.ready()

    def _usual(self, options: RoomOptions) -> RoomOptions:
        values = self._login.settings.values
        usual: RoomOptions = {"variant": values.variant, "grade": values.grade}
        return usual | options

    def _wait(self, text: str, work: Coroutine[Any, Any, None]) -> None:
        commanded, self._commanded = self._commanded, False
        self._app.wait_for(text, self._or_fail(work) if commanded else work)

    async def _or_fail(self, work: Coroutine[Any, Any, None]) -> None:
        """What the command line asked for is answered there, if it is refused."""
        try:
            await work
        except Refused as refusal:
            self._app.fail(refusal.message)

    async def _race(
        self, open_room: Callable[[Player], Coroutine[Any, Any, Room]], lesson: Lesson | None = None
    ) -> None:
        player = await self._login.ready()
        room = await open_room(player)
        try:
            if is_racing(room.view):
                self._app.tell(BACK_IN_RACE, "accent")
            else:
                await room.ready()
                await room.until(lambda: room.view.race)
        except BaseException:
            self._app.start(room.leave())
            raise
        self.enter(player, room, lesson)

    async def _take_seat(self, player: Player, code: str) -> None:
        try:
            self.enter(player, await player.join(code, wait=True))
        except Refused as refusal:
            if refusal.code not in (Code.ROOM_FULL, Code.ROOM_LOCKED, Code.OUT_OF_TURN):
                raise
            self.enter(player, await player.watch(code))

    async def _replay(self, race: str | Replay, seat: int | None) -> None:
        player = await self._login.ready()
        replay = await player.replay(race) if isinstance(race, str) else race
        if seat is None or seat >= len(replay.racers):
            own = (index for index, run in enumerate(replay.racers) if run.name == player.name)
            seat = next(own, replay.standings[0].seat)
        self._app.open_page(
            ReplayPage(self._app, player, replay, seat, await load_track(player, replay, seat))
        )


async def _bot_on_rung(player: Player) -> Strength:
    """Racing a bot does not wait for the database: while that is down, it is the lowest rung."""
    try:
        return LADDER[min((await player.profile()).rung, len(LADDER)) - 1]
    except Refused as refusal:
        if refusal.code != Code.UNAVAILABLE:
            raise
        return LADDER[0]
