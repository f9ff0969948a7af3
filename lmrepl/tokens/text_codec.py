"""A model's way with text: its options, vocabulary and spellings."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from lmrepl.ids import END, MARKERS, START, UNKNOWN, UNLISTED, Array, Sentences
from lmrepl.tokens.codec import Codec, HalfTyped, Token, Written
from lmrepl.tokens.indentation import with_marked_indentation
from lmrepl.tokens.languages import ENGLISH
from lmrepl.tokens.markers import is_lower
from lmrepl.tokens.options import RuleSet, TextOptions
from lmrepl.tokens.sentence_ends import ENDS_SENTENCE, OPEN
from lmrepl.tokens.spelling import Spellings
from lmrepl.tokens.tokeniser import ChunkReader
from lmrepl.tokens.units.characters import Characters
from lmrepl.tokens.units.words import SpacedWords, Words
from lmrepl.tokens.vocabulary import Vocabulary

if TYPE_CHECKING:
    from lmrepl.tokens.bulk.tables import ChunkTable, SpacedTable


# What is remembered about chunks is forgotten past these sizes, so an endless stream needs bounded memory.
_MAX_TABLE_CHARACTERS = 5_000_000
_MAX_ALIGNED_CHUNKS = 100_000
_MAX_ALIGNED_LENGTH = 40


# Twice as quick as Token(...), which runs Python code.
_token: Callable[[tuple[int, str, int, int, bool]], Token] = partial(tuple.__new__, Token)


class _Aligned(NamedTuple):
    tokens: list[tuple[Token, bool]]  # with its span in the chunk; whether it begins a sentence
    head: int
    tail: int


def _unit_of(options: TextOptions, vocabulary: Vocabulary, spellings: Spellings) -> Words:
    kind = SpacedWords if options.spaced_tokens else Characters if options.unit == "char" else Words
    if options.unit == "bpe":
        from lmrepl.tokens.units.pieces import Pieces, UnmergedWords

        kind = Pieces if "<0xFF>" in vocabulary else UnmergedWords  # UTF-8 lacks this byte, so a corpus does
    return kind(options, vocabulary, spellings)


def chunk_reader(options: TextOptions) -> ChunkReader | None:
    """The tokeniser of a corpus with these options; None where a chunk is a token already."""
    return _unit_of(options, Vocabulary(MARKERS), Spellings()).corpus_reader()


class TextCodec(Codec):
    """The codec for words, characters and learnt pieces. A sequence is a sentence, where context stops."""

    vocabulary: Vocabulary
    unit: Words
    start_id, end_id, appends_end = START, END, True
    unknown_id: int | None = UNKNOWN
    special_ids: Sequence[int] = (UNKNOWN, START, END)
    cuts_at_stops = False  # whether it cuts typed text as prose, though its corpus had a sentence a line

    def __init__(
        self,
        options: TextOptions,
        vocabulary: Vocabulary,
        spellings: Spellings | None = None,
        genre: str | None = None,
    ) -> None:
        self.options = options
        self.vocabulary = vocabulary
        self.spellings = spellings or Spellings()
        self.unit = _unit_of(options, vocabulary, self.spellings)
        self.genre = genre or ("prose" if options.split == "prose" else "list")  # one of GENRES
        self._tables: dict[bool, ChunkTable | SpacedTable] = {}  # by whether chunks are tokens
        self._aligned: dict[str, _Aligned] = {}

    def __reduce__(self) -> tuple[Callable[..., TextCodec], tuple[object, ...]]:
        return TextCodec, (self.options, self.vocabulary, self.spellings, self.genre)

    def pack(self) -> tuple[dict[str, Any], dict[str, Array]]:
        habits, arrays = self.spellings.pack()
        spec = self.options.pack() | habits | {"genre": self.genre}
        return spec, {"vocabulary": self.vocabulary.to_array(), **arrays}

    @property
    def sentence_codec(self) -> TextCodec:
        """Its words alone, with a context that stops at the end of a sentence."""
        return self

    def is_cut_alike_by(self, rules: RuleSet) -> bool:
        """Whether other rules are sure to give a corpus these same tokens, as in plain English."""
        own, other = self.options, replace(self.options, rules=rules)
        if own.unit != "word" or own.rules._replace(version=rules.version) != rules:
            return False
        if rules.language != "english":
            return True
        if any(form in self.vocabulary or form[:-1] in self.vocabulary for form in ENGLISH.short_forms):
            return False
        marked = (self.spell(id) for id, word in enumerate(self.vocabulary.words) if not word[0].isalnum())
        is_added = re.compile(ENGLISH.own_tokens, re.VERBOSE).match  # emoticons and mentions, in version 2
        return own.language.own_tokens == other.language.own_tokens or not any(map(is_added, marked))

    def for_text_like(self, other: TextCodec) -> TextCodec:
        """These words, with the way of splitting and the genre of another codec's corpus."""
        return TextCodec(other.options, self.vocabulary, self.spellings, other.genre)

    def closers(self, text: str) -> str:
        """Code and tokenised text are left as they are."""
        return "" if self.options.verbatim or self.options.pretokenized else super().closers(text)

    def from_corpus(self, text: Sentences, words: Vocabulary, edges: Array) -> Sentences:
        """A corpus's sentences, whose ids stand for `words`, as this codec's sequences.

        edges: (sentences,) the Edge before each.
        """
        return self.unit.from_corpus(text, words).finish_encoding()

    def as_scored(self, sequences: Sentences) -> Sentences:
        """A corpus's sequences, each ending as `encode_lines` would end it."""
        return sequences

    def encode_lines(
        self, lines: Sequence[str], *, raw: bool = False, whole: bool = False
    ) -> tuple[Sentences, Array]:
        sentences, firsts = self._encode_sentences(lines, raw, whole)
        return sentences.finish_encoding(), firsts

    def _encode_sentences(self, lines: Sequence[str], raw: bool, whole: bool) -> tuple[Sentences, Array]:
        from lmrepl.tokens.bulk.tables import ChunkTable, SpacedTable  # one query starts faster without

        read = self.unit.reader(raw)
        # A table is taken out while in use, so neither a thread nor Ctrl-C can leave it half-changed.
        table = self._tables.pop(read is None, None)
        if table is None:
            id_of = self.vocabulary.id_in_text
            table = (
                SpacedTable(self.vocabulary.ids_as_typed)
                if read is None
                else ChunkTable(read, lambda pair: id_of(pair[0]), self.options)
            )
        if self._ends_at_breaks(whole) and any("\n" in line for line in lines):
            sentences, firsts = table.encode("\n".join(lines).split("\n"), cut=False)
            encoded = sentences, firsts[[0, *accumulate(line.count("\n") + 1 for line in lines)]]
        else:
            encoded = table.encode(lines, self._cuts(whole))
        if table.size < _MAX_TABLE_CHARACTERS:
            self._tables[read is None] = table
        return encoded

    def align(self, line: str, *, raw: bool = False, whole: bool = False) -> list[list[Token]]:
        if "\n" in line and self._ends_at_breaks(whole):
            return self._align_each_line(line, raw)
        read = self.unit.reader(raw)
        if read is None:
            return self._align_spaced(line)
        cut, space = self._cuts(whole), self.unit.space
        line = with_marked_indentation(line) if self.options.keeps_indentation else line
        ends_sentence = ENDS_SENTENCE[is_lower(line)]
        sentences: list[list[Token]] = []
        begins, tail, end = True, OPEN, 0
        for chunk in line.split():
            gap, start = end, line.find(chunk, end)
            end = start + len(chunk)
            aligned = self._aligned.get(chunk) or self._align_chunk(chunk, read)
            begins = begins or (cut and ends_sentence[tail][aligned.head])
            tail, tokens = aligned.tail, aligned.tokens
            if space and tokens:
                if not begins:
                    sentences[-1].append(tokens[0][0]._replace(start=gap, end=start))
                tokens = tokens[1:]
            for (id, text, first, last, is_listed), inner in tokens:
                if begins or (inner and cut):
                    sentences.append([])
                    begins = False
                sentences[-1].append(_token((id, text, start + first, start + last, is_listed)))
        return sentences

    def context(self, text: str, *, raw: bool = False, whole: bool = False) -> list[Token]:
        """The last sentence. A character model keeps the space at its end."""
        tokens = (self.align(text, raw=raw, whole=whole) or [[]])[-1]
        if (space := self.unit.space) and tokens and (end := len(text.rstrip())) < len(text):
            tokens.append(self._look_up(space, end, len(text)))
        return tokens

    def half_typed(self, text: str, *, raw: bool = False, whole: bool = False) -> HalfTyped | None:
        return self.unit.half_typed(text, partial(self.context, raw=raw, whole=whole), raw, self.ends)

    def ids_beginning(self, letters: str) -> Array:
        return self.vocabulary.ids_beginning(letters)

    def count_words(self, sequences: Sentences) -> Array:
        """Every token counts as a word, a character too."""
        return sequences.lengths - len((START, END))

    def splits_at_spaces(self, raw: bool) -> bool:
        return self.options.spaced_tokens and not raw

    def write(
        self,
        sentences: Sequence[Sequence[int]],
        prefix: str = "",
        *,
        close: bool = True,
        separators: Mapping[int, str] | None = None,
    ) -> Written:
        aligned = self.align(prefix) if prefix and not self.options.spaced_tokens else []
        typed = [token for sentence in aligned for token in sentence]
        page = self.unit.page(prefix, typed)
        for number, sentence in enumerate(sentences):
            if separators and number in separators:
                page.separate(separators[number])
            elif number:
                page.new_sentence()
            for id, spelling in zip(
                sentence, self._spell_run(sentence, [] if number else typed), strict=True
            ):
                page.add(self.vocabulary.word(id), spelling)
        return page.finish(close)

    def _spell_run(self, ids: Sequence[int], before: list[Token]) -> list[str]:
        """How to write each word, given its neighbours."""
        context = [token.id for token in before[-1:]]
        ids = [*context, *ids]
        written = self.spellings.in_context(ids, list(map(self.spell, ids)), self.options.language)
        return written[len(context) :]

    def _look_up(self, text: str, start: int, end: int) -> Token:
        return Token(self.vocabulary.id_of(text), text, start, end, text in self.vocabulary)

    def _ends_at_breaks(self, whole: bool) -> bool:
        """Whether a line break inside a text, such as a record's, ends a sentence, as it did in training."""
        return self.options.split == "lines" and self.options.context == "sentence" and not whole

    def _align_each_line(self, text: str, raw: bool) -> list[list[Token]]:
        sentences, offset = [], 0
        for line in text.split("\n"):
            for tokens in self.align(line, raw=raw):
                sentences.append([t._replace(start=t.start + offset, end=t.end + offset) for t in tokens])
            offset += len(line) + 1
        return sentences

    def _cuts(self, whole: bool) -> bool:
        return self.options.split == "prose" and not whole and not self.options.spaced_tokens

    def _align_spaced(self, line: str) -> list[list[Token]]:
        chunks, tokens, end = line.split(), [], 0
        for id, chunk in zip(self.vocabulary.ids_as_typed(chunks), chunks, strict=True):
            start = line.find(chunk, end)
            end = start + len(chunk)
            if id == UNLISTED:
                tokens.append(_token((UNKNOWN, chunk, start, end, False)))
            elif id != START and id != END:
                tokens.append(_token((id, MARKERS[id] if id == UNKNOWN else chunk, start, end, True)))
        return [tokens] if tokens else []

    def _align_chunk(self, chunk: str, read: ChunkReader) -> _Aligned:
        texts, surfaces, starts, head, tail = read(chunk)
        inner, tokens, end = set(starts), [], 0
        for place, (text, surface) in enumerate(zip(texts, surfaces, strict=True)):
            start, end = end, end + len(surface)
            if text:
                tokens.append((self._look_up(text, start, end), place in inner))
        aligned = _Aligned(tokens, head, tail)
        if len(chunk) <= _MAX_ALIGNED_LENGTH:
            if len(self._aligned) >= _MAX_ALIGNED_CHUNKS:
                self._aligned.clear()
            self._aligned[chunk] = aligned
        return aligned
