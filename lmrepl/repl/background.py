"""Asks a slow model in a thread of its own, so that no key press waits for it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from prompt_toolkit.application import get_app

from lmrepl.repl.completion import Offer

_MOST_KEPT = 8
_Answer = TypeVar("_Answer")


class BackgroundOffers:
    """One line at a time. Of the lines typed meanwhile, only the last is asked about."""

    def __init__(self, work_out: Callable[[str], Offer]) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._work_out = work_out
        self.reset()

    def reset(self) -> None:
        self._known: dict[str, Offer] = {}
        self._latest = Offer()
        self._wanted = ""
        self._answered = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    def is_ready(self, line: str) -> bool:
        return line in self._known

    def at_once(self, line: str) -> Offer:
        """The line's offer if it is ready. Until then the last one's table stands, which spares a flicker."""
        if line in self._known:
            return self._known[line]
        self._wanted = line
        if self._task is None or self._task.done():
            self._task = get_app().create_background_task(self._catch_up())
        return Offer(self._latest.choices)

    async def when_ready(self, line: str) -> None:
        """Also returns once another line is wanted."""
        self.at_once(line)
        while line not in self._known and line == self._wanted:
            await self._answered.wait()

    async def run(self, question: Callable[[str], _Answer], text: str) -> _Answer:
        return await asyncio.wrap_future(self._thread.submit(question, text))

    async def _catch_up(self) -> None:
        while (line := self._wanted) not in self._known:
            self._latest = await self.run(self._work_out, line)
            self._known = dict(list(self._known.items())[-_MOST_KEPT:]) | {line: self._latest}
            self._answered.set()
            self._answered.clear()
            get_app().invalidate()
