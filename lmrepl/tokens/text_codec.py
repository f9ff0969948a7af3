"""A model's way with text: its options, vocabulary and spellings."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from lmrepl.ids import END, MARKERS, START, UNKNOWN, Array, Sentences
from lmrepl.tokens.characters import SPACE
from lmrepl.tokens.codec import HalfTyped, Token, Written
from lmrepl.tokens.detokeniser import CharacterPage, Page, WordPage
from lmrepl.tokens.languages import ELIDED, ENGLISH
from lmrepl.tokens.markers import MARKER_OF, is_lower
from lmrepl.tokens.matching import read_matching
from lmrepl.tokens.options import GENRES, RuleSet, TextOptions
from lmrepl.tokens.sentence_ends import ENDS_SENTENCE, OPEN
from lmrepl.tokens.spelling import Spellings
from lmrepl.tokens.tokeniser import ChunkReader, read_characters, read_words
from lmrepl.tokens.vocabulary import Vocabulary

if TYPE_CHECKING:
    from lmrepl.tokens.bulk.tables import ChunkTable, SpacedTable
    from lmrepl.tokens.subwords import Subwords
    from lmrepl.tokens.traits import Traits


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


def chunk_reader(options: TextOptions) -> ChunkReader | None:
    """The tokeniser for these options; None where a chunk is a token already."""
    if options.spaced_tokens:
        return None
    if options.unit == "bpe":
        from lmrepl.tokens.pieces import read_unmerged

        return partial(read_unmerged, options.language)
    read = read_characters if options.unit == "char" else read_words
    return partial(read, options.language, options.folds_case)


class TextCodec:
    """The `Codec` for words, characters and learnt pieces. A sequence is a sentence, where context stops."""

    start_id, end_id, appends_end = START, END, True
    unknown_id: int | None = UNKNOWN
    special_ids: Sequence[int] = (UNKNOWN, START, END)
    breaks: Mapping[int, str] = MappingProxyType({})

    def __init__(
        self,
        options: TextOptions,
        vocabulary: Vocabulary,
        spellings: Spellings | None = None,
        genre: str | None = None,
    ) -> None:
        self.options = options
        self.by_character = options.unit == "char"
        self.vocabulary = vocabulary
        self.spellings = spellings or Spellings()
        self.genre = genre or ("prose" if options.split == "prose" else "list")  # one of GENRES
        self._tables: dict[bool, ChunkTable | SpacedTable] = {}  # by whether chunks are tokens
        self._aligned: dict[str, _Aligned] = {}

    def __reduce__(self) -> tuple[Callable[..., TextCodec], tuple[object, ...]]:
        return TextCodec, (self.options, self.vocabulary, self.spellings, self.genre)

    def pack(self) -> tuple[dict[str, Any], dict[str, Array]]:
        spec = {
            **self.options.pack(),
            "spacing": list(self.spellings.spacing),
            "capitals": self.spellings.capitals,
            "genre": self.genre,
        }
        arrays = {"vocabulary": self.vocabulary.to_array(), **self.spellings.to_arrays()}
        return spec, arrays

    @classmethod
    def unpack(cls, spec: Mapping[str, Any], arrays: Mapping[str, Array]) -> TextCodec:
        """The inverse of `pack`. Raises ValueError if either part is damaged."""
        try:
            options, capitals = TextOptions.unpack(spec), bool(spec["capitals"])
            spacing = tuple(map(str, spec.get("spacing", ())))
            vocabulary = Vocabulary.from_array(arrays["vocabulary"])
        except (KeyError, TypeError) as error:
            raise ValueError(f"the text settings are incomplete ({error})") from None
        if (genre := spec.get("genre")) not in (None, *GENRES):
            raise ValueError("the genre is not known")
        spellings = Spellings.from_arrays(arrays, len(vocabulary), capitals)._replace(spacing=spacing)
        codec = cls(options, vocabulary, spellings, genre)
        if options.context == "sentence":
            return codec
        from lmrepl.tokens.document_codec import document_codec

        return document_codec(codec, cuts_at_stops=bool(spec.get("cuts_at_stops")))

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

    @cached_property
    def subwords(self) -> Subwords | None:
        """None also for a corpus's unmerged words. Only learnt pieces have this byte, which UTF-8 lacks."""
        if self.options.unit != "bpe" or "<0xFF>" not in self.vocabulary:
            return None
        from lmrepl.tokens.bpe import subwords_of

        return subwords_of(self.vocabulary)

    def pieces_of(self, word: str) -> list[int]:
        """The ids of an unmerged word."""
        if self.subwords is None or word in self.vocabulary:
            return [self.vocabulary.id_of(word)]
        ids: list[int] = self.subwords.encode(word).tolist()
        return ids

    @cached_property
    def traits(self) -> Traits:
        from lmrepl.tokens.traits import traits_of

        if self.options.unit == "bpe":
            from lmrepl.tokens.pieces import traits_of_pieces

            return traits_of_pieces(self.vocabulary.words)
        return traits_of(self.vocabulary.words, self.options, self.spellings.spacing)

    def reader(self, raw: bool = False) -> ChunkReader | None:
        """As `chunk_reader`, for this model's queries."""
        if raw and self.options.spaced_tokens:
            return partial(read_matching, vocabulary=self.vocabulary)
        if self.subwords:
            from lmrepl.tokens.pieces import read_pieces

            return partial(read_pieces, self.options.language, self.pieces_of, self.vocabulary.words)
        return chunk_reader(self.options)

    def encode_lines(
        self, lines: Sequence[str], *, raw: bool = False, whole: bool = False
    ) -> tuple[Sentences, Array]:
        from lmrepl.tokens.bulk.tables import ChunkTable, SpacedTable  # one query starts faster without

        read = self.reader(raw)
        # A table is taken out while in use, so neither a thread nor Ctrl-C can leave it half-changed.
        table = self._tables.pop(read is None, None)
        if table is None:
            id_of = self.vocabulary.id_of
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
        read = self.reader(raw)
        if read is None:
            return self._align_spaced(line)
        cut = self._cuts(whole)
        ends_sentence = ENDS_SENTENCE[is_lower(line)]
        sentences: list[list[Token]] = []
        begins, tail, end = True, OPEN, 0
        for chunk in line.split():
            gap, start = end, line.find(chunk, end)
            end = start + len(chunk)
            aligned = self._aligned.get(chunk) or self._align_chunk(chunk, read)
            begins = begins or (cut and ends_sentence[tail][aligned.head])
            tail, tokens = aligned.tail, aligned.tokens
            if self.by_character and tokens:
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
        if self.by_character and tokens and (end := len(text.rstrip())) < len(text):
            tokens.append(self._look_up(SPACE, end, len(text)))
        return tokens

    def half_typed(self, text: str, *, raw: bool = False, whole: bool = False) -> HalfTyped | None:
        if self.subwords:
            from lmrepl.tokens.pieces import half_typed_piece

            context = self.context(text, raw=raw, whole=whole)
            return half_typed_piece(text, context, self.vocabulary, [END, *self.breaks])
        if (
            self.by_character
            or text[-1:].isspace()
            or not (tokens := self.context(text, raw=raw, whole=whole))
        ):
            return None
        if text[-1] in "'’-":  # in "don'" and "well-", a letter more shows that the word is still open
            *before, last = self.context(text + "x", raw=raw, whole=whole)
            if last.start < len(text) and len(ids := self.ids_beginning(last.text[:-1])):
                return HalfTyped(before, last.start, ids)
        *before, last = tokens
        # Chinese has no space to close a word, so there a known word counts as finished.
        closed = last.id != UNKNOWN and "\u2e80" <= last.text[-1] <= "\u9fff"
        closed = closed or (self.options.rules.language == "french" and last.text.lower() in ELIDED)
        if last.end < len(text) or not last.text[0].isalnum() or closed:
            return None
        for letters in (last.text, last.text.lower(), last.text.upper()) if raw else (last.text,):
            if len(ids := self.ids_beginning(letters)):
                return HalfTyped(before, last.start, ids)
        return None

    def ids_beginning(self, letters: str) -> Array:
        return self.vocabulary.ids_beginning(letters)

    def count_words(self, sequences: Sentences) -> Array:
        """Every token counts as a word, a character too."""
        return sequences.lengths - len((START, END))

    def splits_at_spaces(self, raw: bool) -> bool:
        return self.options.spaced_tokens and not raw

    def spell(self, id: int) -> str:
        if self.subwords:
            return self.vocabulary.word(id).removeprefix(SPACE) or SPACE
        variants = self.spellings.variants
        return (variants is not None and variants.word(id)) or self.vocabulary.word(id)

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
        page = self._page(prefix, typed)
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

    def _page(self, prefix: str, typed: list[Token]) -> Page:
        if self.options.spaced_tokens:
            return Page(prefix)
        if self.options.unit == "bpe":
            from lmrepl.tokens.pieces import PiecePage

            return PiecePage(prefix)
        if self.by_character:
            return CharacterPage(prefix, self.spellings.capitals, self.options.language)
        surfaces = [(token.text, prefix[token.start : token.end]) for token in typed]
        # In prose, a "?" inside a sentence is there because a small letter followed it.
        stops = (".",) if self.options.split == "prose" else (".", "?", "!")
        return WordPage(prefix, surfaces, self.spellings, stops, self.options.language)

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
            if id != START and id != END:
                text = MARKER_OF.get(chunk, chunk) if id == UNKNOWN else chunk
                tokens.append(_token((id, text, start, end, id != UNKNOWN or text == MARKERS[UNKNOWN])))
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
