"""What every open room on a node works with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from random import Random

from impatience_server.jobs.pool import Pool
from impatience_server.live.directory import Directory
from impatience_server.live.heartbeat import Heartbeat
from impatience_server.live.leases import Leases
from impatience_server.live.owner import RoomOwner
from impatience_server.live.recorder import Recorder
from impatience_server.live.shares import Shares
from impatience_server.live.store.contract import Store
from impatience_server.live.tasks import Tasks


@dataclass(frozen=True)
class Services:
    store: Store
    tasks: Tasks
    random: Random
    heartbeat: Heartbeat
    directory: Directory
    leases: Leases
    recorder: Recorder
    pool: Pool
    owners: Mapping[str, RoomOwner]
    shares: Shares = field(default_factory=Shares)  # of the list of public rooms
