"""Lines to ids while the vocabulary is still growing."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import count, starmap
from operator import itemgetter
from typing import TypeVar

import numpy as np

from lmrepl.corpus.chat import Chat
from lmrepl.ids import MARKERS, Array, Sentences
from lmrepl.tokens.bulk.tables import ChunkTable, SpacedTable
from lmrepl.tokens.counting import commonest_first, count_ids, earliest_first
from lmrepl.tokens.markers import MARKER_OF
from lmrepl.tokens.options import TextOptions
from lmrepl.tokens.spelling import Spellings, learn_spellings
from lmrepl.tokens.text_codec import TextCodec
from lmrepl.tokens.tokeniser import ChunkReader, spelling_of
from lmrepl.tokens.verbatim import VerbatimTable
from lmrepl.tokens.vocabulary import Vocabulary

_Key = TypeVar("_Key")


class Builder:
    """Numbers each way of writing a token as it comes, and merges them into types at the end."""

    def __init__(self, read: ChunkReader | None, options: TextOptions) -> None:
        self._blocks: list[Sentences] = []
        self.edges = bytearray(1)  # the Edge before each sentence, and before the one that is to come
        self._speakers: list[str | None] = []  # of each sentence, up to the last that has one
        self._types = types = _numbering(MARKERS)
        self._spellings = _numbering([(marker, marker) for marker in MARKERS])  # by (token, as typed)
        self._table: VerbatimTable | SpacedTable | ChunkTable
        if options.verbatim:
            self._table = VerbatimTable(types.__getitem__, options.folds_case)
        elif read is None:
            self._table = SpacedTable(
                lambda chunks: map(types.__getitem__, map(MARKER_OF.get, chunks, chunks))
            )
        else:
            self._table = ChunkTable(read, self._spellings.__getitem__, options)

    def add(self, lines: Sequence[str], edges: Array, cut: bool, speakers: Sequence[str | None] = ()) -> int:
        """Returns how many tokens the lines held. A line with none passes its edge on to the next.

        `speakers` has one for each line, if any line has one.
        """
        sentences, firsts = self._table.encode(lines, cut)
        if any(speakers):
            self._speakers += (
                self._unnamed() + np.repeat(np.array(speakers, object), np.diff(firsts)).tolist()
            )
        before = np.zeros(len(sentences) + 1, np.uint8)
        before[0] = self.edges.pop()
        np.maximum.at(before, firsts[:-1], edges)
        self.edges += before.tobytes()
        self._blocks.append(sentences)
        return len(sentences.ids) - 2 * len(sentences)

    def speakers(self) -> Chat | None:
        return Chat.among(self._speakers + self._unnamed()) if self._speakers else None

    def _unnamed(self) -> list[str | None]:
        """The sentences since the last that had a speaker."""
        return [None] * (len(self.edges) - 1 - len(self._speakers))

    def finish(
        self, options: TextOptions, genre: str, spacing: tuple[str, ...] = ()
    ) -> tuple[TextCodec, Sentences]:
        by_type = not isinstance(self._table, ChunkTable)  # so far ids stand for types, not for spellings
        del self._table  # the largest thing held
        text = Sentences.from_lengths(
            np.concatenate([block.ids for block in self._blocks]),
            np.concatenate([block.lengths for block in self._blocks]),
        )
        self._blocks.clear()
        pairs = list(self._spellings)
        if options.unit == "char" and not by_type:
            # Ties go to what came first, but the table numbers the space in advance, even if none comes.
            order, places = earliest_first(text.ids, len(pairs))
            text, pairs = Sentences(places.take(text.ids), text.bounds), [pairs[id] for id in order]
        tokens = list(self._types) if by_type else map(itemgetter(0), pairs)
        types = np.fromiter(map(self._types.__getitem__, tokens), np.intp)  # (spellings,)
        words = list(self._types)
        order, places = commonest_first(np.bincount(types, count_ids(text.ids, len(types))))
        chosen = order.tolist()

        spellings = Spellings()
        if not (options.pretokenized or options.verbatim or options.unit == "bpe"):
            written = list(starmap(partial(spelling_of, options.language), pairs))
            spellings = learn_spellings(text, written, types, words, options).take(chosen)
            spellings = spellings._replace(spacing=spacing)
        codec = TextCodec(options, Vocabulary(list(map(words.__getitem__, chosen))), spellings, genre)
        return codec, Sentences(places[types][text.ids], text.bounds)


def _numbering(first: Sequence[_Key]) -> dict[_Key, int]:
    """A dictionary that gives each new key the next number."""
    return defaultdict(count(len(first)).__next__, zip(first, count()))
