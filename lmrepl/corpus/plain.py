"""A test text as plain passages, for a model that cuts it into subwords, and its size in bytes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lmrepl.corpus.chat import Chat
from lmrepl.corpus.corpus import Corpus
from lmrepl.tokens.edges import Edge


@dataclass(frozen=True)
class PlainText:
    name: str
    passages: list[str]  # paragraphs of prose, or else lines
    speakers: Chat | None = None  # who said each passage

    def transcript(self) -> list[str]:
        """The passages, and in a chat each after its speaker's first name, as in "Ann: hello"."""
        if self.speakers is None:
            return self.passages
        chat = self.speakers.by_first_names()
        return list(map(chat.line, chat.said_by.tolist(), self.passages))


def size_in_bytes(passages: Iterable[str]) -> int:
    """In UTF-8, with one byte for the break after each."""
    return len("\n".join([*passages, ""]).encode(errors="replace"))


def rewritten(corpus: Corpus) -> PlainText:
    """A corpus keeps only its tokens, so this has their usual capitals and spacing, not always the file's."""
    sentences = [corpus.sentences.row(row)[1:-1].tolist() for row in range(len(corpus.sentences))]
    starts = np.flatnonzero(corpus.edges > Edge.NONE).tolist()
    spans = zip(starts, [*starts[1:], len(sentences)], strict=True)
    texts = (corpus.codec.write(sentences[first:stop], close=False).text for first, stop in spans)
    return PlainText(corpus.name, list(texts), corpus.speakers and corpus.speakers.part(starts))
