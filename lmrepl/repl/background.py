"""Asks a slow model in a thread of its own, so that no key press waits for it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from prompt_toolkit.application import get_app

from lmrepl.repl.completion import Offer

_MOST_KEPT = 8


class BackgroundOffers:
    """One line at a time. Of the lines typed meanwhile, only the last is asked about."""

    def __init__(self, work_out: Callable[[str], Offer]) -> None:
        self.thread = ThreadPoolExecutor(1)
        self._work_out = work_out
        self.reset()

    def reset(self) -> None:
        self._known: dict[str, Offer] = {}
        self._latest = Offer()
        self._wanted = ""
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

    async def when_ready(self, line: str) -> Offer:
        if line not in self._known:
            self._latest = await asyncio.wrap_future(self.thread.submit(self._known_or_new, line))
            self._known = dict(list(self._known.items())[-_MOST_KEPT:]) | {line: self._latest}
        return self._known[line]

    def _known_or_new(self, line: str) -> Offer:
        return self._known.get(line) or self._work_out(line)

    async def _catch_up(self) -> None:
        while self._wanted not in self._known:
            await self.when_ready(self._wanted)
            get_app().invalidate()
