"""A text as ids, with what is known about how it was read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from lmrepl.corpus.address import Address
from lmrepl.corpus.chat import Chat
from lmrepl.errors import CorpusError, OptionError
from lmrepl.ids import MARKERS, UNKNOWN, Array, Sentences
from lmrepl.tokens.counting import commonest_first, count_ids
from lmrepl.tokens.document_codec import DocumentCodec, document_codec
from lmrepl.tokens.edges import Edge
from lmrepl.tokens.options import RuleSet, TextOptions
from lmrepl.tokens.text_codec import TextCodec
from lmrepl.tokens.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    name: str
    codec: TextCodec  # every type, commonest first
    sentences: Sentences
    encoding: str = "utf-8"  # this and `split` are for display, and comma-joined where files differ
    split: str = "lines"
    notes: tuple[str, ...] = ()  # what was left out or skipped
    edges: Array = field(default_factory=lambda: np.zeros(0, np.uint8))  # (sentences,) of Edge, once loaded
    text_bytes: int | None = None  # of the text that was tokenised; not known for a part of it
    read_again: Callable[..., Corpus] | None = None  # from its sources, by the rules named
    speakers: Chat | None = None  # who said each sentence
    address: Address | None = None  # where it can be found on another day
    _readings: dict[RuleSet, Corpus] = field(default_factory=dict, init=False)  # what that has given

    @property
    def options(self) -> TextOptions:
        return self.codec.options

    @property
    def words(self) -> int:
        """Tokens, without the sentence markers."""
        return len(self.sentences.ids) - 2 * len(self.sentences)

    @property
    def is_word_list(self) -> bool:
        """Whether nearly every sentence is one word, so that a model of words has nothing to learn."""
        return self.options.unit == "word" and bool(np.mean(self.sentences.lengths == 3) >= 0.8)

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {len(self.sentences):,} sentences, {self.words:,} words>"

    def restrict(self, min_count: int = 1, max_vocab: int | None = None) -> tuple[TextCodec, Sentences]:
        """The training vocabulary, and the text with every other word unknown, or in pieces."""
        for flag, value in (
            ("--min-count", min_count),
            ("--max-vocab", 1 if max_vocab is None else max_vocab),
        ):
            if not isinstance(value, int | np.integer) or value < 1:
                raise OptionError(f"{flag} is a whole number from 1 up, not {value!r}.")
        if self.options.unit == "bpe":
            from lmrepl.tokens.bpe import DEFAULT_PIECES, learn_pieces

            words = self.codec.vocabulary.words
            occurrences = count_ids(self.sentences.ids, len(words)).tolist()
            pieces = learn_pieces(words, occurrences, int(max_vocab or DEFAULT_PIECES), int(min_count))
            codec = TextCodec(self.options, pieces, genre=self.codec.genre)
            return codec, self.encode_for(codec)
        size = types = len(self.codec.vocabulary)
        if min_count > 1:
            counts = count_ids(self.sentences.ids, types)[len(MARKERS) :]
            size = len(MARKERS) + int(np.count_nonzero(counts >= min_count))
            if size == len(MARKERS):
                raise OptionError(f"No word of {self.name} occurs {min_count:,} times; lower --min-count.")
        if max_vocab is not None:
            size = min(size, len(MARKERS) + int(max_vocab))
        if size == types:
            return self.codec, self.sentences
        ids = self.sentences.ids
        kept = Sentences(np.where(ids < size, ids, np.int32(UNKNOWN)), self.sentences.bounds)
        return _codec_of(self.codec, np.arange(size)), kept

    def encode_for(self, codec: TextCodec) -> Sentences:
        """The text in another codec's ids and sequences, cut by that codec's rules."""
        if (reading := self.under_rules(codec.options.rules)) is not self:
            return reading.encode_for(codec)
        return codec.from_corpus(self.sentences, self.codec.vocabulary, self.edges)

    def encode_for_test(self, codec: TextCodec) -> Sentences:
        """The same, as the scorer would read it."""
        return codec.as_scored(self.encode_for(codec))

    def document_codec(self, words: TextCodec) -> DocumentCodec:
        """A codec with those words, for a model that learns from this text as documents."""
        ends_paragraph = self.edges[1:] >= Edge.PARAGRAPH
        paragraphs = bool(ends_paragraph.any() and not ends_paragraph.all())
        return document_codec(words, paragraphs=paragraphs, cuts_at_stops=self.has_a_sentence_a_line())

    def has_a_sentence_a_line(self) -> bool:
        """Whether nearly every line ends with a full stop or the like, and hardly any has one inside."""
        options, ids = self.options, self.sentences.ids
        if options.split != "lines" or options.keep_lines or options.pretokenized:
            return False
        stops = self.codec.traits.stops
        final = np.count_nonzero(stops[ids[self.sentences.bounds[1:] - 2]])
        return bool(final >= 0.8 * max(len(self.sentences), int(np.count_nonzero(stops[ids]))))

    def under_rules(self, rules: RuleSet) -> Corpus:
        """Itself, or read again if those of another language or tokeniser version may cut it otherwise."""
        if self.read_again is None or rules == self.options.rules:
            return self
        if rules not in self._readings:
            alike = self.codec.is_cut_alike_by(rules)
            self._readings[rules] = self if alike else replace(self.read_again(rules), address=self.address)
        return self._readings[rules]

    def hold_out(self, share: float) -> tuple[Corpus, Corpus]:
        """The text without its last `share` of sentences, and those. Each has only its own words."""
        if not 0 < share < 1:
            raise OptionError(f"--holdout is a share between 0 and 1, such as 0.1, not {share!r}.")
        total = len(self.sentences)
        if total < 2:
            raise CorpusError(f"{self.name} has only one sentence, so none can be held out.")
        kept = total - min(max(round(total * share), 1), total - 1)
        rest, held = self._part(self.name, 0, kept), self._part(f"{self.name} (held out)", kept, total)
        rest = replace(rest, address=self.address and self.address.without_last(share))
        held = replace(held, address=None)
        if self.read_again is None:
            return rest, held
        again = partial(_read_part_again, self.read_again, share)
        return replace(rest, read_again=partial(again, 0)), replace(held, read_again=partial(again, 1))

    def _part(self, name: str, first: int, last: int) -> Corpus:
        bounds = self.sentences.bounds[first : last + 1]
        ids = self.sentences.ids[bounds[0] : bounds[-1]]
        order, new_ids = commonest_first(count_ids(ids, len(self.codec.vocabulary)))
        sentences = Sentences(new_ids[ids], bounds - bounds[0])
        edges = self.edges[first:last].copy()
        edges[:1] = Edge.DOCUMENT
        codec = _codec_of(self.codec, order)
        speakers = self.speakers and self.speakers.part(range(first, last))
        return replace(
            self, name=name, codec=codec, sentences=sentences, edges=edges, text_bytes=None, speakers=speakers
        )


def _read_part_again(
    read_again: Callable[[RuleSet], Corpus], share: float, part: int, rules: RuleSet
) -> Corpus:
    return read_again(rules).hold_out(share)[part]


def _codec_of(codec: TextCodec, ids: Array) -> TextCodec:
    """A codec that has only the chosen words, in the order given."""
    chosen = ids.tolist()
    vocabulary = Vocabulary(list(map(codec.vocabulary.words.__getitem__, chosen)))
    return TextCodec(codec.options, vocabulary, codec.spellings.take(chosen), codec.genre)
