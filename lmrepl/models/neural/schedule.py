"""How far a run has come, by tokens or by the clock, and the learning rate at that point."""

import time

# The shares of a run in which the learning rate climbs to its peak, and falls from it to 0.
_CLIMB, _FALL = 0.02, 0.75


class Schedule:
    def __init__(self, tokens: int, seconds: float | None, began: float) -> None:
        """The run ends after so many tokens, or sooner if the seconds since `began` run out."""
        self._tokens = tokens
        self._seconds = seconds
        self._began = began
        self._done = 0

    def reserve(self, seconds: float) -> None:
        """End early enough to leave this much of the time, or half of it, for other work."""
        if self._seconds is not None:
            self._seconds -= min(seconds, self._seconds / 2)

    def advance(self, tokens: int) -> None:
        self._done += tokens

    @property
    def out_of_time(self) -> bool:
        return self._share_of_time() >= 1

    @property
    def fraction(self) -> float:
        return min(max(self._done / self._tokens, self._share_of_time()), 1.0)

    @property
    def rate(self) -> float:
        """As a share of the peak."""
        fraction = self.fraction
        return min(0.1 + fraction / _CLIMB, 1, (1 - fraction) / _FALL)

    def _share_of_time(self) -> float:
        return 0.0 if self._seconds is None else (time.monotonic() - self._began) / self._seconds
