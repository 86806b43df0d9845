"""An era is one unbroken life of the live store. A new one begins if it may have rolled back or emptied.

Until the archive has loaded the working copy for the era, that something is missing from it proves nothing.
"""

import asyncio
from collections.abc import Callable
from random import Random
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from impatience_protocol.errors import Code, Refused
from impatience_server.live.store.buckets import attempts, put, read
from impatience_server.live.store.contract import Expect, Store
from impatience_server.live.store.format import FORMAT_BUCKET, claim_format

LOADING = "The server is loading its players. Try again in a moment."

_WAIT_S = 4
_LOOK_S = 0.05

Copy = Literal["emptied", "behind", "whole"]


class Era(Struct, frozen=True):
    """`archive` is the id of the one that finished races have left for, if they have."""

    id: str
    epoch: str
    copy: Copy
    archive: str | None = None


class Eras:
    def __init__(self, store: Store, random: Random) -> None:
        self.on_wait: Callable[[], None] | None = None  # set by an archive that the copy is loaded from
        self._store = store
        self._random = random

    async def stored(self) -> Era | None:
        return (await read(self._store, FORMAT_BUCKET, "era", Era)).value

    async def current(self) -> Era:
        for _ in attempts():
            era, epoch = await self.stored(), await self._store.epoch()
            if era and era.epoch == epoch:
                break
            await claim_format(self._store)  # which an emptied store has lost too
            copy: Copy = "behind" if era and era.copy != "emptied" else "emptied"
            new = Era(self._random.randbytes(8).hex(), epoch, copy, era.archive if era else None)
            if await self.swap(era, new):
                return new
        assert era
        return era

    async def swap(self, old: Era | None, new: Era) -> bool:
        unchanged = Expect("era", put("era", old).value if old else None)
        return await self._store.commit(FORMAT_BUCKET, [unchanged, put("era", new)])

    async def begin_anew(self) -> None:
        """After records were put in with no word to the outbox."""
        era = await self.current()
        await self._store.commit(FORMAT_BUCKET, [put("era", replace(era, epoch="", copy="emptied"))])

    async def wait_for_copy(self, *, whole: bool) -> None:
        """Waits a little, and then refuses. Play makes do with a copy that is only behind."""
        give_up_at = asyncio.get_running_loop().time() + _WAIT_S
        while self.on_wait:
            era = await (self.current() if whole else self.stored())
            if era and era.copy in (("whole",) if whole else ("whole", "behind")):
                return
            if asyncio.get_running_loop().time() > give_up_at:
                raise Refused(Code.UNAVAILABLE, LOADING)
            self.on_wait()
            await asyncio.sleep(_LOOK_S)
