"""Generated racers for each server under test. All play the same real games, from the library."""

import asyncio
import itertools
import json
import urllib.request
from time import perf_counter

import msgspec

import impatience_seeds
from bench.load.sockets import Socket

pack = msgspec.msgpack.encode
GAMES = 1000


class Race(msgspec.Struct):
    id: str


class View(msgspec.Struct):
    code: str
    phase: str
    race: Race | None


class Heard(msgspec.Struct):
    type: str
    id: int = 0
    room: str = ""
    view: View | None = None
    message: str = ""
    token: str | None = None


read = msgspec.msgpack.Decoder(Heard).decode


class Tally:
    """What a run's racers share."""

    def __init__(self):
        self.latencies = []
        self.unanswered = 0
        self.turns = itertools.count()  # paced racers move in rotation
        self.refusals = []
        self.answered = {}  # by room, race and seat: the moves that the server said it had stored
        self.is_flat_out = False


class Racer:
    """Against the floor, which has no races: the same game goes round and round."""

    def __init__(self, tally, game):
        self.tally = tally
        self.moves = impatience_seeds.lookup("munger", 1 + game % GAMES).solution
        self.code, self.race = "AAAAAA", "0" * 20
        self.sent = 0
        self.ids = itertools.count(1)
        self.due = {}

    async def connect(self, port):
        self.socket = await Socket.dial(port, self.hear)

    def move(self, due_at):
        """Sends the next move, if there is one. Its latency counts from when it was due."""
        if self.sent == len(self.moves) and not self.go_round():
            return
        self.sent += 1
        self.due[request := next(self.ids)] = due_at
        self.tally.unanswered += 1
        play = {"room": self.code, "race": self.race, "n": self.sent, "move": self.moves[self.sent - 1]}
        self.send({"type": "play", "id": request, **play})

    def go_round(self):
        self.sent = 0
        return True

    def send(self, message):
        self.socket.send(pack(message))

    def hear(self, payload):
        self.played(read(payload).id)

    def played(self, request):
        now = perf_counter()
        self.tally.latencies.append(now - self.due.pop(request))
        self.tally.unanswered -= 1
        if self.tally.is_flat_out:
            self.move(now)


class ColyseusRacer(Racer):
    JOINED, DATA = 10, 13

    async def connect(self, port, room=None):
        path = f"joinById/{room}" if room else "create/race"
        request = urllib.request.Request(
            f"http://127.0.0.1:{port}/matchmake/{path}", b"{}", {"Content-Type": "application/json"}
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            seat = json.load(reply)
        self.joined = asyncio.Event()
        self.socket = await Socket.dial(
            port, self.hear, f"/{seat['processId']}/{seat['roomId']}?sessionId={seat['sessionId']}"
        )
        await self.joined.wait()
        self.socket.send(bytes([self.JOINED]))
        return seat["roomId"]

    def send(self, message):
        self.socket.send(bytes([self.DATA]) + pack("play") + pack(message))

    def hear(self, payload):
        if payload[0] == self.DATA:
            self.played(read(payload[1 + len(pack("played")) :]).id)
        elif payload[0] == self.JOINED:
            self.joined.set()


class ImpatienceRacer(Racer):
    """Plays each race to a win, and then a rematch on the same deal."""

    def __init__(self, tally, game, seat):
        super().__init__(tally, game)
        self.deal, self.seat = 1 + game % GAMES, seat
        self.sent = len(self.moves)
        self.race = self.finished = self.token = None
        self.asked = {}
        self.matched, self.racing, self.over = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.rivals = []
        self.wants_rematch = True

    async def connect(self, port):
        self.socket = await Socket.dial(port, self.hear, subprotocol="impatience.v1.msgpack")
        self.token = (await self.ask("hello", token=self.token, client="bench")).token

    def ask(self, kind, **fields):
        answer = self.asked[request := next(self.ids)] = asyncio.get_running_loop().create_future()
        self.send({"type": kind, "id": request, **fields})
        return answer

    def go_round(self):
        return False

    def hear(self, payload):
        heard = read(payload)
        if heard.type == "played":
            self.stored[0] += 1
            self.played(heard.id)
        elif heard.type == "refused":
            self.tally.refusals.append(heard.message)
        elif heard.type == "matched":
            self.code = heard.room
            self.matched.set()
        elif heard.id:
            if not (answer := self.asked.pop(heard.id)).cancelled():
                answer.set_result(heard)
        elif heard.view and heard.view.race:
            self.follow(heard.view)

    def follow(self, view):
        if view.phase == "racing" and view.race.id != self.race:
            self.race, self.sent = view.race.id, 0
            self.stored = self.tally.answered[self.code, self.race, self.seat] = [0, self.moves]
            self.racing.set()
            if self.tally.is_flat_out:
                self.move(perf_counter())
        elif view.phase == "finished" and view.race.id != self.finished:
            self.finished = view.race.id
            self.over.set()
            if self.seat == 0 and self.wants_rematch:
                self.ask("configure", room=self.code, options={"deal": self.deal}).add_done_callback(
                    self.all_ready
                )

    def all_ready(self, _=None):
        for racer in self, *self.rivals:
            racer.ask("ready", room=self.code)

    async def host(self, rivals, **options):
        options |= {"seats": 1 + len(rivals), "countdown_s": 0, "time_limit_s": 3600, "deal": self.deal}
        options["watching"] = "live"  # so that a spectator's lag is the server's, and no wait for a rival
        self.code, self.rivals = (await self.ask("create", options=options)).view.code, rivals
        for rival in rivals:
            rival.code = self.code
            await rival.ask("join", room=self.code)
        for racer in self, *rivals:
            racer.racing.clear()
            racer.over.clear()
        self.all_ready()
        for racer in self, *rivals:
            await racer.racing.wait()


async def seat_room(kind, ports, tally, game, seats, **options):
    """The racers of one room, ready to move. They are spread over the ports in turn."""
    if kind == "colyseus":
        racers, room = [ColyseusRacer(tally, game) for _ in range(seats)], None
        for racer in racers:
            room = await racer.connect(ports[0], room)
        return racers
    racers = [
        Racer(tally, game) if kind == "floor" else ImpatienceRacer(tally, game, s) for s in range(seats)
    ]
    for seat, racer in enumerate(racers):
        await racer.connect(ports[seat % len(ports)])
    if kind != "floor":
        await racers[0].host(racers[1:], **options)
    return racers
