"""What a model keeps of its corpus's form, which tokens do not show: who speaks, or how it rhymes."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from lmrepl.corpus.chat import Chat
from lmrepl.corpus.rhyme import last_word
from lmrepl.corpus.verse import Verse
from lmrepl.ids import Array, Sentences
from lmrepl.tokens.edges import Edge

if TYPE_CHECKING:
    from lmrepl.corpus.corpus import Corpus

Form: TypeAlias = Chat | Verse

_KINDS: dict[str, type[Form]] = {"chat": Chat, "verse": Verse}
_LINES_OF_VERSE = 1000  # more would slow training, and seldom show another rhyme
_WORDS_AT_THE_END = 4  # a line's last word, and the marks after it


def form_of(corpus: Corpus, text: Sentences | None = None) -> Form | None:
    """`text` is the corpus in a model's ids, with a row for each sentence."""
    if chat := corpus.speakers:
        if text is None:
            return chat
        # An older model's rules may have cut the sentences elsewhere.
        return chat.counting(text) if len(text) == len(chat.said_by) else None
    return Verse.from_stanzas(_last_words(corpus)) if corpus.codec.genre == "verse" else None


def unpack_form(spec: Mapping[str, Any], arrays: Mapping[str, Array], size: int) -> Form:
    """The inverse of `pack`, for a vocabulary of that size. Raises ValueError if it is damaged."""
    return _KINDS[spec["kind"]].unpack(spec, arrays, size)


def _last_words(corpus: Corpus) -> list[list[str]]:
    """Of each line, by stanza."""
    lines = range(min(len(corpus.sentences), _LINES_OF_VERSE))
    tokens = _WORDS_AT_THE_END * corpus.codec.unit.tokens_per_word
    ends = (corpus.sentences.row(line)[1:-1][-tokens:].tolist() for line in lines)
    texts = [corpus.codec.write([end], close=False).text for end in ends]
    # A blank line is an edge, but where every character is kept it is an empty line.
    is_blank = np.array([not text.strip() for text in texts])
    firsts = np.flatnonzero((corpus.edges[: len(texts)] >= Edge.PARAGRAPH) | is_blank).tolist()
    return [
        [last_word(text) for text in texts[first:stop] if text.strip()]
        for first, stop in pairwise([*firsts, len(texts)])
    ]
