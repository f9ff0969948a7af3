"""A test text as plain passages, for a model that cuts it into subwords, and its size in bytes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmrepl.corpus.chat import Chat
from lmrepl.corpus.corpus import Corpus
from lmrepl.ids import Array
from lmrepl.tokens.bulk.chunk_numbers import WIDE_SPACES
from lmrepl.tokens.edges import Edge
from lmrepl.tokens.options import TextOptions


@dataclass(frozen=True)
class PlainText:
    name: str
    passages: list[str]  # paragraphs of prose, or else lines
    edges: Array  # (passages,) the Edge before each
    speakers: Chat | None = None  # who said each passage

    def transcript(self) -> list[str]:
        """The passages, and in a chat each after its speaker's first name, as in "Ann: hello"."""
        if self.speakers is None:
            return self.passages
        chat = self.speakers.by_first_names()
        return list(map(chat.line, chat.said_by.tolist(), self.passages))

    def documents(self) -> list[str]:
        """Each file, record or conversation as one text, with its line ends and blank lines."""
        documents: list[list[str]] = []
        for edge, passage in zip(self.edges.tolist(), self.transcript(), strict=True):
            if edge == Edge.DOCUMENT or not documents:
                documents.append([passage])
            else:
                documents[-1] += ("\n\n" if edge == Edge.PARAGRAPH else "\n", passage)
        return list(map("".join, documents))


def size_in_bytes(passages: Sequence[str], options: TextOptions | None = None) -> int:
    """In UTF-8, with one byte for the break after each.

    Only what a model with these options predicts is counted, and to most a run of white space is one space.
    """
    text = "\n".join([*passages, ""])
    if options is None or options.verbatim:
        return len(text.encode(errors="replace"))
    indentation = 0
    if options.keeps_indentation:
        indentation = sum(len(line) - len(line.lstrip(" \t")) for line in passages if line.strip())
    if "s>" in text:
        text = re.sub(r"</?s>", " ", text)
    if not text.isascii():
        for space in WIDE_SPACES:
            text = text.replace(space, " ")
    filled = np.frombuffer(text.encode(errors="replace"), np.uint8) > ord(" ")
    words = np.count_nonzero(filled[:-1] & ~filled[1:])
    return indentation + int(np.count_nonzero(filled) + words)


def rewritten(corpus: Corpus) -> PlainText:
    """A corpus keeps only its tokens, so this has their usual capitals and spacing, not always the file's."""
    sentences = [corpus.sentences.row(row)[1:-1].tolist() for row in range(len(corpus.sentences))]
    starts = np.flatnonzero(corpus.edges > Edge.NONE).tolist()
    spans = zip(starts, [*starts[1:], len(sentences)], strict=True)
    texts = (corpus.codec.write(sentences[first:stop], close=False).text for first, stop in spans)
    return PlainText(
        corpus.name, list(texts), corpus.edges[starts], corpus.speakers and corpus.speakers.part(starts)
    )
