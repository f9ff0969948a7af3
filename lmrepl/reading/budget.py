"""The limit on unpacked bytes, which all members of an archive share, however deeply they are nested."""

from lmrepl import limits
from lmrepl.errors import LimitError
from lmrepl.reading.files import MEMORY_PER_BYTE

_ADVICE = "unpack it and use a part of it"


class Budget:
    def __init__(self) -> None:
        self.spent = 0

    def require(self, size: int, label: str, memory_per_byte: int = MEMORY_PER_BYTE) -> None:
        """Refuse `size` more bytes if they would pass the limit, or not fit in memory."""
        if self.spent + size > limits.MAX_CORPUS_BYTES:
            raise LimitError(f"{label} unpacks to over the limit of 1 GiB; {_ADVICE}.")
        limits.require_memory(size * memory_per_byte, f"Reading {label}", _ADVICE)

    def spend(self, size: int, label: str, memory_per_byte: int = MEMORY_PER_BYTE) -> None:
        """Call this before unpacking, so that a refusal is quick."""
        self.require(size, label, memory_per_byte)
        self.spent += size
