"""The codec of a model whose context runs across sentences."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise
from os.path import commonprefix
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lmrepl.ids import END, UNKNOWN, Array, Sentences
from lmrepl.tokens.codec import Token, Written
from lmrepl.tokens.edges import PARAGRAPH_END, Edge, join_sentences, part_sentences
from lmrepl.tokens.markers import is_lower
from lmrepl.tokens.text_codec import TextCodec
from lmrepl.tokens.verbatim import VerbatimTable, character_of, token_of
from lmrepl.tokens.vocabulary import Vocabulary, WordList

if TYPE_CHECKING:
    from lmrepl.tokens.detokeniser import Page
    from lmrepl.tokens.traits import Traits

_GAP = re.compile(r"(?:\n|</s>)(?:\s|</s>)*", re.IGNORECASE)
_LINE_END = re.compile(r"\r?\n")
_CHARACTERS_OF_SPEECH = 1000  # how far back `write` looks for a quote that is still open


class Passage(NamedTuple):
    """A span of typed text that no sentence runs out of."""

    start: int
    text: str
    edge: Edge | None  # after it; None at the end of the text


def document_codec(
    words: TextCodec, *, paragraphs: bool = False, cuts_at_stops: bool = False
) -> DocumentCodec:
    """A document codec with these words under the same ids. `paragraphs` adds that token, as the last id."""
    vocabulary, spellings = words.vocabulary, words.spellings
    if words.options.verbatim:
        return VerbatimCodec(words, cuts_at_stops=False)
    if paragraphs and PARAGRAPH_END not in vocabulary:
        vocabulary = Vocabulary([*vocabulary.words, PARAGRAPH_END])
        if spellings.variants is not None and spellings.flips is not None:
            variants = WordList([*spellings.variants.words, ""])
            spellings = spellings._replace(variants=variants, flips=np.pad(spellings.flips, (0, 1)))
    return DocumentCodec(TextCodec(words.options, vocabulary, spellings, words.genre), cuts_at_stops)


class DocumentCodec(TextCodec):
    """A sequence is a document: one <s>, and after each sentence one of the ids in `breaks`.

    Under --keep-lines a sentence is a line. `paragraph_id` ends a paragraph or a stanza; where the training
    text had none to tell apart, it is `end_id`.
    """

    def __init__(self, words: TextCodec, cuts_at_stops: bool) -> None:
        """`cuts_at_stops` is for a corpus with a sentence a line: typed text is then cut as prose is."""
        options = replace(words.options, context="document")
        super().__init__(options, words.vocabulary, words.spellings, words.genre)
        self.cuts_at_stops = cuts_at_stops
        self.paragraph_id = self.vocabulary.id_of(PARAGRAPH_END) or END
        self.breaks = {END: "\n" if options.keep_lines else ""}
        if self.paragraph_id != END:
            self.breaks |= {self.paragraph_id: "\n\n"}
        self.special_ids = tuple(dict.fromkeys((*TextCodec.special_ids, *self.breaks)))
        self._end_ids = (END, END, self.paragraph_id, self.paragraph_id)  # by Edge
        self._last_context: tuple[tuple[str, bool, bool] | None, list[Token]] = None, []
        # For each way of reading, the last text's passages by where they start, with their sentences.
        self._remembered: dict[tuple[bool, bool], dict[int, tuple[str, list[list[Token]]]]] = {}

    def __reduce__(self) -> tuple[Callable[..., TextCodec], tuple[object, ...]]:
        words = TextCodec(self.options, self.vocabulary, self.spellings, self.genre)
        return type(self), (words, self.cuts_at_stops)

    def pack(self) -> tuple[dict[str, Any], dict[str, Array]]:
        spec, arrays = super().pack()
        return spec | {"cuts_at_stops": self.cuts_at_stops}, arrays

    @property
    def sentence_codec(self) -> TextCodec:
        """The same words, without the token that ends a paragraph."""
        words = self.vocabulary.words
        ids = [id for id, word in enumerate(words) if word != PARAGRAPH_END]
        options = replace(self.options, context="sentence")
        return TextCodec(options, Vocabulary([words[id] for id in ids]), self.spellings.take(ids), self.genre)

    @cached_property
    def traits(self) -> Traits:
        traits = super().traits
        ends = list(self.breaks)
        traits.special[ends] = True
        traits.lexical[ends] = traits.words[ends] = traits.characters[ends] = 0
        return replace(traits, utf8=[b"" if id in ends else each for id, each in enumerate(traits.utf8)])

    def from_corpus(self, text: Sentences, words: Vocabulary, edges: Array) -> Sentences:
        return self.join(self.unit.from_corpus(text, words), edges).finish_encoding()

    def as_scored(self, sequences: Sentences) -> Sentences:
        ids = sequences.ids.copy()
        ids[sequences.bounds[1:] - 1] = END
        return replace(sequences, ids=ids)

    def join(self, sentences: Sentences, edges: Array) -> Sentences:
        """Sentences as documents. edges: (sentences,) the Edge before each."""
        ends = np.take(self._end_ids, np.append(edges[1:], Edge.DOCUMENT))
        return join_sentences(sentences, edges == Edge.DOCUMENT, ends)

    def by_sentence(self, sequences: Sentences) -> Sentences:
        return part_sentences(sequences, self.breaks)

    def sequences(self, text: str, *, raw: bool = False, whole: bool = False) -> list[list[Token]]:
        return [self.context(text.rstrip(" "), raw=raw, whole=whole)]

    def carried(self, ids: Sequence[int]) -> list[int]:
        return list(ids)

    def encode_lines(
        self, lines: Sequence[str], *, raw: bool = False, whole: bool = False
    ) -> tuple[Sentences, Array]:
        """Each line or record is a document, which ends with </s>."""
        by_line = [self._finished_passages(line) for line in lines]
        passages = list(chain.from_iterable(by_line))
        sentences, firsts = self._encode_passages([passage.text for passage in passages], raw, whole)
        after = np.zeros(len(sentences) + 1, np.uint8)  # the Edge after sentence i is at i + 1
        np.maximum.at(after, firsts[1:], np.array([passage.edge or 0 for passage in passages], np.uint8))
        owners = firsts[np.cumsum([0, *map(len, by_line)])]  # (lines + 1,) each one's first sentence
        after[owners] = Edge.LINE
        opens = np.isin(np.arange(len(sentences)), owners)
        documents = join_sentences(sentences, opens, np.take(self._end_ids, after[1:]))
        return documents.finish_encoding(), np.append(0, np.cumsum(opens))[owners]

    def align(self, line: str, *, raw: bool = False, whole: bool = False) -> list[list[Token]]:
        """The tokens of each sentence, without the ids that end them."""
        return list(chain.from_iterable(self._read(self._finished_passages(line), raw, whole)))

    def context(self, text: str, *, raw: bool = False, whole: bool = False) -> list[Token]:
        """The whole text, with a token of no width wherever a sentence has ended."""
        asked, tokens = self._last_context  # one key press asks several times
        if asked != (text, raw, whole):
            tokens = self._context(text, raw, whole)
            self._last_context = (text, raw, whole), tokens
        return tokens[:]

    def _context(self, text: str, raw: bool, whole: bool) -> list[Token]:
        passages = list(self._passages(text))
        tokens: list[Token] = []
        for passage, sentences in zip(passages, self._read(passages, raw, whole), strict=True):
            for number, sentence in enumerate(sentences):
                if number:
                    tokens.append(self._end_token(Edge.NONE, tokens[-1].end))
                tokens += sentence
            if sentences and passage.edge is not None:
                place = sentences[-1][-1].end if sentences[-1] else passage.start
                tokens.append(self._end_token(passage.edge, place))
        if tokens and tokens[-1].id not in self.breaks:
            tokens += self._implied_at_end(text, tokens[-1].end, raw, whole)
        return tokens

    def count_words(self, sequences: Sentences) -> Array:
        ends_before = np.flatnonzero(np.isin(sequences.ids, list(self.breaks))).searchsorted(sequences.bounds)
        words: Array = sequences.lengths - 1 - np.diff(ends_before)
        return words

    def write(
        self,
        sentences: Sequence[Sequence[int]],
        prefix: str = "",
        *,
        close: bool = True,
        separators: Mapping[int, str] | None = None,
    ) -> Written:
        """The sequences may hold the ids in `breaks`, which get spans of no width."""
        recent = prefix[-_CHARACTERS_OF_SPEECH:]
        typed = self._for_writing.context(recent)
        paragraph = max(
            (n + 1 for n, token in enumerate(typed) if self.breaks.get(token.id) == "\n\n"), default=0
        )
        words = [token for token in typed[paragraph:] if token.id not in self.breaks]
        page = self.unit.page(prefix, _shifted(words, len(prefix) - len(recent)))
        if typed and typed[-1].id in self.breaks:
            page.new_sentence()
        for number, sequence in enumerate(sentences):
            if separators and number in separators:
                page.separate(separators[number])
            elif number:
                _end_sentence(page, self.breaks[END])
            for id, spelling in zip(
                sequence, self._spell_run(sequence, [] if number else typed), strict=True
            ):
                if id in self.breaks:
                    _end_sentence(page, self.breaks[id])
                else:
                    page.add(self.vocabulary.word(id), spelling)
        text, word_spans = page.finish(close)
        spans, of_words = [(len(prefix), len(prefix))], iter(word_spans)
        for id in chain.from_iterable(sentences):
            spans.append((spans[-1][1], spans[-1][1]) if id in self.breaks else next(of_words))
        return Written(text, spans[1:])

    def _cuts(self, whole: bool) -> bool:
        return super()._cuts(whole) or (self.cuts_at_stops and not whole)

    def _passages(self, text: str) -> Iterator[Passage]:
        """A blank line or a typed </s> parts them, and so does a line end unless prose is wrapped at it."""
        wraps = self.options.split != "lines" and not self.options.keep_lines
        start = 0
        for gap in _GAP.finditer(text):
            edge = Edge(min(gap[0].count("\n"), Edge.PARAGRAPH))
            if not (wraps and edge is Edge.LINE and gap[0].isspace()):
                yield Passage(start, text[start : gap.start()], edge)
                start = gap.end()
                if self.options.keeps_indentation:
                    start -= len(gap[0]) - len(gap[0].rstrip(" \t"))
        yield Passage(start, text[start:], None)

    def _finished_passages(self, text: str) -> list[Passage]:
        *passages, last = self._passages(text)
        return [*passages, last] if last.text else passages

    def _encode_passages(self, texts: Sequence[str], raw: bool, whole: bool) -> tuple[Sentences, Array]:
        return self._encode_sentences(texts, raw, whole)

    def _align_passage(self, text: str, raw: bool, whole: bool) -> list[list[Token]]:
        return super().align(text, raw=raw, whole=whole)

    def _read(self, passages: list[Passage], raw: bool, whole: bool) -> list[list[list[Token]]]:
        """Each passage's sentences. What the last text shared is not read again, so a key press is quick."""
        earlier, remembered = self._remembered.get((raw, whole), {}), {}
        for start, text, _ in passages:
            old_text, sentences = earlier.get(start, (None, []))
            if text != old_text:
                kept, offset = _unchanged(text, old_text or "", sentences, start)
                sentences = sentences[:kept] + [
                    _shifted(sentence, start + offset)
                    for sentence in self._align_passage(text[offset:], raw, whole)
                ]
            remembered[start] = text, sentences
        self._remembered[raw, whole] = remembered  # one assignment, as two threads may ask
        return [sentences for _, sentences in remembered.values()]

    def _implied_at_end(self, text: str, end: int, raw: bool, whole: bool) -> list[Token]:
        """A sentence's end, if any next word would begin a new one; else a character model's last space."""
        last = text[len(text.rstrip()) - len(text.rsplit(maxsplit=1)[-1]) :]  # with the space after it
        if self._cuts(whole) and all(
            len(self._align_passage(chunk + word, raw, whole)) > len(self._align_passage(chunk, raw, whole))
            for chunk, word in ((last, "A"), (last.lower(), "a"))
        ):
            return [self._end_token(Edge.NONE, end)]
        if (space := self.unit.space) and text[-1].isspace():
            return [self._look_up(space, end, len(text))]
        return []

    def _end_token(self, edge: Edge, place: int) -> Token:
        id = self._end_ids[edge]
        return Token(id, self._end_names[id], place, place)

    @cached_property
    def _for_writing(self) -> DocumentCodec:
        """A twin that reads the ends of prefixes, so that this one goes on remembering the whole text."""
        return type(self)(self, self.cuts_at_stops)

    @cached_property
    def _end_names(self) -> dict[int, str]:
        return {id: self.vocabulary.word(id) for id in self.breaks}


class VerbatimCodec(DocumentCodec):
    """For `--unit char --keep-lines`. A line end is </s>, so a blank line is an empty sentence."""

    @property
    def empty_ends(self) -> list[int]:
        return []

    def end_for(self, separator: str) -> list[int]:
        return [END] * max(len(separator), 1)

    def write(
        self,
        sentences: Sequence[Sequence[int]],
        prefix: str = "",
        *,
        close: bool = True,
        separators: Mapping[int, str] | None = None,
    ) -> Written:
        parts, spans, length = [prefix], [], len(prefix)
        for number, sequence in enumerate(sentences):
            parts.append((separators or {}).get(number, "\n" if number else ""))
            length += len(parts[-1])
            for id in sequence:
                parts.append("\n" if id in self.breaks else character_of(self.vocabulary.word(id)))
                spans.append((length, length + len(parts[-1])))
                length += len(parts[-1])
        return Written("".join(parts), spans)

    def _passages(self, text: str) -> Iterator[Passage]:
        start = 0
        for line_end in _LINE_END.finditer(text):
            yield Passage(start, text[start : line_end.start()], Edge.LINE)
            start = line_end.end()
        if start < len(text) or not text:
            yield Passage(start, text[start:], None)

    def _finished_passages(self, text: str) -> list[Passage]:
        return list(self._passages(text)) if text else []

    def _encode_passages(self, texts: Sequence[str], raw: bool, whole: bool) -> tuple[Sentences, Array]:
        return VerbatimTable(self.vocabulary.id_in_text, self.options.folds_case).encode(texts, cut=False)

    def _align_passage(self, text: str, raw: bool, whole: bool) -> list[list[Token]]:
        names = [token_of(character, self.options.folds_case) for character in text]
        ids = self.vocabulary.ids_of(names)
        pairs = enumerate(zip(ids, names, strict=True))
        return [[Token(id, name, place, place + 1, id != UNKNOWN) for place, (id, name) in pairs]]

    def _implied_at_end(self, text: str, end: int, raw: bool, whole: bool) -> list[Token]:
        return []


def _end_sentence(page: Page, line_ends: str) -> None:
    if line_ends:
        page.separate(line_ends)
    else:
        page.new_sentence()


def _unchanged(text: str, old_text: str, old_sentences: list[list[Token]], start: int) -> tuple[int, int]:
    """How many sentences of a passage that begins at `start` still stand, and the offset of the next one.

    Whether "why? because" is cut depends on whether all of the passage is in small letters, so the part
    that is read again must be like the whole in that.
    """
    lower = is_lower(text)
    if len(old_sentences) < 3 or lower != is_lower(old_text):
        return 0, 0
    shared = len(commonprefix([text, old_text]))  # noqa: RUF071 (they are not paths)
    for kept, (later, sentence) in zip(
        range(len(old_sentences) - 2, 0, -1), pairwise(reversed(old_sentences)), strict=False
    ):
        offset = sentence[0].start - start
        if (
            later[0].start - start < shared
            and text[offset - 1].isspace()
            and is_lower(text[offset:]) == lower
        ):
            return kept, offset
    return 0, 0


def _shifted(tokens: list[Token], by: int) -> list[Token]:
    if not by:
        return tokens
    return [Token(id, text, start + by, end + by, is_listed) for id, text, start, end, is_listed in tokens]
