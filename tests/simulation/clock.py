"""An asyncio loop on virtual time, whose callbacks belong to processes that can be frozen."""

import asyncio
import heapq
import itertools
from collections import deque
from contextvars import Context, ContextVar, copy_context

_PROCESS = ContextVar("process")
_TURNS_IN_AN_INSTANT = 200_000


class Process:
    """Owns whatever is scheduled from its context. A killed process is one that is never woken."""

    def __init__(self):
        self.context = Context()
        self.context.run(_PROCESS.set, self)
        self.is_frozen = False
        self.held = []


class Call:
    __slots__ = ("arguments", "callback", "context")

    def __init__(self, callback, arguments, context):
        self.callback = callback
        self.arguments = arguments
        self.context = copy_context() if context is None else context

    def cancel(self):
        self.callback = None


class VirtualLoop(asyncio.AbstractEventLoop):
    def __init__(self):
        self.now = 0.0
        self.outside = Process()  # the store, the network and the players
        self.failures = []
        self._ready = deque()
        self._timers = []
        self._order = itertools.count()
        self._tasks = {}

    def run(self, main):
        """Runs a coroutine to its end, or to the first failure of anything, and then cancels all else."""
        asyncio._set_running_loop(self)
        try:
            task = self.create_task(main, context=self.outside.context.copy())
            self._run_until(lambda: self.failures or task.done())
            if self.failures:
                raise self.failures[0]
            return task.result()
        finally:
            self._unwind()
            asyncio._set_running_loop(None)

    def wake(self, process):
        process.is_frozen = False
        self._ready.extend(process.held)
        process.held.clear()

    def tasks_of(self, process):
        return [task for task, owner in self._tasks.items() if owner is process]

    def timers_of(self, process):
        calls = [call for *_, call in self._timers if call.context[_PROCESS] is process]
        return [call.callback for call in calls if call.callback]

    def _run_until(self, is_done):
        ready, timers = self._ready, self._timers
        while not is_done():
            if not ready:
                when, _, call = heapq.heappop(timers)
                if call.callback is None:
                    continue
                self.now = max(self.now, when)
                ready.append(call)
            turns = 0
            while ready:
                call = ready.popleft()
                turns += 1
                assert turns < _TURNS_IN_AN_INSTANT, "something spins without letting time pass"
                if (process := call.context[_PROCESS]).is_frozen:
                    process.held.append(call)
                elif call.callback:
                    call.context.run(call.callback, *call.arguments)

    def _unwind(self):
        """Leaves no coroutine for the garbage collector to finish during some later run."""
        for _ in range(20):
            for task, process in list(self._tasks.items()):
                self.wake(process)
                task.cancel()
            for _ in range(_TURNS_IN_AN_INSTANT):
                if not self._ready:
                    break
                call = self._ready.popleft()
                try:
                    if call.callback:
                        call.context.run(call.callback, *call.arguments)
                except Exception as error:
                    self.failures.append(error)

    # What asyncio calls

    def time(self):
        return self.now

    def get_debug(self):
        return False

    def is_closed(self):
        return False

    def create_future(self):
        return asyncio.Future(loop=self)

    def create_task(self, coro, *, name=None, context=None):
        task = asyncio.Task(coro, loop=self, name=name, context=context)
        self._tasks[task] = _PROCESS.get() if context is None else context[_PROCESS]
        task.add_done_callback(self._tasks.pop, context=self.outside.context)
        return task

    def call_soon(self, callback, *arguments, context=None):
        call = Call(callback, arguments, context)
        self._ready.append(call)
        return call

    def call_later(self, delay, callback, *arguments, context=None):
        return self.call_at(self.now + delay, callback, *arguments, context=context)

    def call_at(self, when, callback, *arguments, context=None):
        call = Call(callback, arguments, context)
        heapq.heappush(self._timers, (when, next(self._order), call))
        return call

    def call_exception_handler(self, context):
        """An exception that nobody retrieved. The garbage collector times this, so it decides nothing."""
