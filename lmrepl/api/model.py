"""A model of any kind, and all that can be asked of it.

Each method imports its own task, so that a command starts in the time that its own work needs.
"""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from lmrepl.api.corpora import CorpusLike, read_as, read_plain, same_tokens
from lmrepl.api.scalars import takes_numpy_scalars
from lmrepl.api.texts import TextsAtHand, training_hash
from lmrepl.errors import OptionError
from lmrepl.formats import places
from lmrepl.formats.bundle import Bundle
from lmrepl.formats.files import read_bundle, write_bundle
from lmrepl.reading.options import ReadOptions
from lmrepl.results.display import Results
from lmrepl.tasks.predictor import Predictor

if TYPE_CHECKING:
    from pathlib import Path

    from lmrepl.corpus.corpus import Corpus
    from lmrepl.corpus.plain import PlainText
    from lmrepl.ids import Array, Sentences
    from lmrepl.reading.files import Source
    from lmrepl.results.experiments import WordMap
    from lmrepl.results.explanation import Explanation
    from lmrepl.results.facts import ModelInfo, Neighbour, NgramCount
    from lmrepl.results.prediction import Completion, Prediction, Sample, Suggestions
    from lmrepl.results.scores import Evaluation, FilterReport, PairAccuracy, Ranked, RecordScore, Score
    from lmrepl.tasks.writing.material import Material
    from lmrepl.tokens.subword_codec import SubwordCodec
    from lmrepl.tokens.text_codec import TextCodec

log = logging.getLogger("lmrepl")


class LanguageModel:
    """Made by `train`, `mix` or `load_model`.

    Throughout, `input` is "tokens" or "raw" (ordinary typing for a pretokenized model), and
    `split="lines"` keeps a line as one sentence.
    """

    is_pretrained = False

    def __init__(self, bundle: Bundle, name: str | None = None) -> None:
        self.bundle = bundle  # what its file holds
        self.name = name or bundle.model.describe().name
        self._predictors: dict[tuple[str, str], Predictor] = {}
        self.texts = TextsAtHand(bundle, bundle.texts)

    @classmethod
    def with_texts(cls, bundle: Bundle, texts: Mapping[str, Array], keep_text: bool) -> LanguageModel:
        """A new model with its training texts at hand, by hash. With `keep_text` its file holds them too."""
        model = cls(bundle)
        model.texts = TextsAtHand(bundle, texts)
        model.bundle = model._with_text(keep_text)
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        return LanguageModel, (self.bundle, self.name)

    def __repr__(self) -> str:
        return f"<LanguageModel {self.name}: {self.title}>"

    @property
    def codec(self) -> TextCodec | SubwordCodec:
        return self.bundle.codec

    @property
    def corpus_names(self) -> list[str]:
        """The corpora that it was trained on."""
        return [each.corpus for each in self.bundle.provenance]

    @property
    def kind(self) -> str:
        return self.bundle.model.kind

    @property
    def title(self) -> str:
        return self.bundle.model.describe().title

    @property
    def reach(self) -> int | None:
        """How many earlier tokens a prediction sees; None for the whole sentence or document."""
        return self.bundle.model.reach

    @property
    def corpus_at_hand(self) -> bool:
        return bool(self.texts.ids)

    def trained_on(self, corpus: Corpus) -> bool:
        return (text := self._in_own_ids(corpus)) is not None and bool(training_hash(self.bundle, text))

    def attach(self, corpus: Corpus) -> bool:
        """Keeps the corpus at hand, to write from and to show copies and sources, if it is training text."""
        if (text := self._in_own_ids(corpus)) is None:
            return False
        if hash := training_hash(self.bundle, text):
            genre = corpus.codec.genre if len(self.bundle.provenance) == 1 else None
            self.texts = TextsAtHand(self.bundle, self.texts.ids | {hash: text.ids}, genre)
        return hash is not None

    @takes_numpy_scalars
    def next_words(
        self,
        prefix: str = "",
        top: int = 10,
        *,
        input: str = "tokens",
        split: str = "auto",
        endings: bool = False,
    ) -> Prediction:
        """The likeliest next words; `top=0` gives them all. `endings` finishes those that are pieces."""
        from lmrepl.tasks.predict import next_words

        return next_words(self.predictor(input, split), prefix, top, endings)

    @takes_numpy_scalars
    def complete(
        self,
        text: str,
        top: int = 10,
        *,
        max_words: int | None = None,
        input: str = "tokens",
        split: str = "auto",
    ) -> Results[Completion]:
        """Finishes a half-typed word, and goes on with likely phrases."""
        from lmrepl.tasks.complete import complete

        return Results(complete(self.predictor(input, split), text, top, max_words))

    def suggest(self, text: str, top: int = 5, *, input: str = "raw") -> Suggestions:
        """The next words that fit what is typed so far, as an input method shows them."""
        from lmrepl.tasks.complete import suggest

        return suggest(self.predictor(input), text, top)

    def propose(self, text: str, *, input: str = "raw") -> str:
        """The text, continued for as long as the model is fairly sure."""
        from lmrepl.tasks.complete import propose

        return propose(self.predictor(input), text)

    @takes_numpy_scalars
    def samples(
        self,
        prefix: str = "",
        n: int = 1,
        *,
        seed: int | None = None,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float | None = None,
        min_p: float | None = None,
        max_words: int | None = None,
        sentences: int = 1,
        novel: bool = False,
        readable: bool = False,
        input: str = "tokens",
        split: str = "auto",
        mark_copies: bool = True,
        on_word: Callable[[Sample], None] | None = None,
    ) -> Iterator[Sample]:
        """`n` continuations, lazily: exact draws, or with `readable` drawn as `write` draws.

        `on_word` sees each exact one as it grows.
        """
        from lmrepl.tasks.draw import DrawOptions

        predictor, draw = self.predictor(input, split), DrawOptions(temperature, top_k, top_p, min_p)
        if novel and not self.corpus_at_hand:
            raise OptionError("--novel needs the training corpus; name it with -c.")
        if readable:
            from lmrepl.tasks.writing.options import WriteOptions
            from lmrepl.tasks.writing.writer import Writer

            options = WriteOptions(sentences, max_tokens=max_words)
            return Writer(predictor, self.material, prefix, draw, options).texts(n, seed)
        from lmrepl.tasks.sample import Sampler

        copies = self.texts.copies if mark_copies or novel else None
        return Sampler(
            predictor, prefix, draw, sentences=sentences, max_words=max_words, copies=copies, on_word=on_word
        ).samples(n, seed, novel)

    def sample(self, prefix: str = "", **options: Any) -> Sample:
        """One continuation. It takes the keywords of `samples`."""
        return next(self.samples(prefix, 1, **options))

    @takes_numpy_scalars
    def writings(
        self,
        text: str = "",
        n: int = 1,
        *,
        seed: int | None = None,
        sentences: int | None = None,
        lines: int | None = None,
        paragraphs: int | None = None,
        min_words: int | None = None,
        max_chars: int | None = None,
        contains: str | Sequence[str] = (),
        allow_copies: bool = False,
        voice: float | None = None,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float | None = None,
        min_p: float | None = None,
        input: str = "raw",
        split: str = "auto",
    ) -> Iterator[Sample]:
        """`n` different texts for reading, lazily, each going on from `text`."""
        from lmrepl.tasks.draw import DrawOptions
        from lmrepl.tasks.writing.options import WriteOptions
        from lmrepl.tasks.writing.writer import Writer

        draw = DrawOptions(temperature, top_k, top_p, min_p)
        words = (contains,) if isinstance(contains, str) else tuple(contains)
        options = WriteOptions(sentences, lines, paragraphs, min_words, max_chars, words, allow_copies, voice)
        return Writer(self.predictor(input, split), self.material, text, draw, options).texts(n, seed)

    @property
    def material(self) -> Material:
        """What `write` knows of the corpus."""
        return self.texts.material

    def write(self, text: str = "", **options: Any) -> Sample:
        """One paragraph, stanza or item. It takes the keywords of `writings`."""
        return next(self.writings(text, 1, **options))

    def score_lines(
        self,
        lines: Iterable[str],
        *,
        words: bool = True,
        start: bool = True,
        end: bool = True,
        align: str = "tokens",
        entropy: bool = False,
        input: str = "tokens",
        split: str = "auto",
        unknown: str = "model",
        boundary_correction: bool = True,
    ) -> Iterator[Score]:
        """A score for each line, lazily and in batches. `words=False` is several times as fast."""
        from lmrepl.tasks.choose import batches
        from lmrepl.tasks.score import ScoreOptions, Scorer

        options = ScoreOptions(
            start,
            end,
            words,
            align=align,
            entropy=entropy,
            unknown=unknown,
            boundary_correction=boundary_correction,
        )
        scorer = Scorer(self.predictor(input, split), options)
        for batch in batches(lines):
            yield from scorer.score(batch)
        scorer.finish()

    def score(self, text: str, **options: Any) -> Score:
        """The chain rule for one line. It takes the keywords of `score_lines`."""
        [score] = self.score_lines([text], **options)
        return score

    def score_records(
        self,
        records: Source | Iterable[Mapping[str, Any]],
        field: str,
        group: str | Sequence[str],
        *,
        input: str = "tokens",
        split: str = "auto",
        **options: Any,
    ) -> Iterator[RecordScore]:
        """Each record's score in context, lazily: consecutive records that agree in `group` are one text.

        `records` is a file or dictionaries. It takes the keywords of `score_lines`.
        """
        from lmrepl.api.records import score_records
        from lmrepl.tasks.groups import GroupScorer
        from lmrepl.tasks.score import ScoreOptions

        scorer = GroupScorer(self.predictor(input, split), ScoreOptions(**options))
        return score_records(scorer, records, field, [group] if isinstance(group, str) else group)

    @takes_numpy_scalars
    def filter(
        self,
        lines: Iterable[str],
        *,
        max_perplexity: float | None = None,
        max_unknown: float | None = None,
        invert: bool = False,
        input: str = "tokens",
        split: str = "auto",
        min_perplexity: float | None = None,
        keep: float | str | None = None,
        unknown: str = "penalty",
    ) -> Iterator[str]:
        """The lines within the limits, lazily, without their line ends. `keep` takes their best share."""
        from lmrepl.tasks.choose import batches
        from lmrepl.tasks.filter import Limits, LineFilter

        limits = Limits(max_perplexity, min_perplexity, max_unknown)
        line_filter = LineFilter(self.predictor(input, split), limits, unknown)
        for passed in line_filter.select(((batch, batch) for batch in batches(lines)), keep, invert):
            yield from passed

    @takes_numpy_scalars
    def filter_report(
        self,
        lines: Iterable[str],
        *,
        max_perplexity: float | None = None,
        min_perplexity: float | None = None,
        max_unknown: float | None = None,
        unknown: str = "penalty",
        input: str = "tokens",
        split: str = "auto",
    ) -> FilterReport:
        """A histogram and quantiles of the perplexities that `filter` compares."""
        from lmrepl.tasks.choose import batches
        from lmrepl.tasks.filter import Limits, LineFilter

        limits = Limits(max_perplexity, min_perplexity, max_unknown)
        return LineFilter(self.predictor(input, split), limits, unknown).report(batches(lines))

    def rank(
        self,
        lines: Iterable[str],
        top: int = 0,
        *,
        against: LanguageModel | None = None,
        input: str = "tokens",
        split: str = "auto",
        unknown: str = "penalty",
    ) -> Results[Ranked]:
        """The lines, most fluent first, or by how much likelier they are here than under `against`."""
        from lmrepl.tasks.choose import rank

        other = against.predictor(input, split) if against else None
        return Results(rank(self.predictor(input, split), lines, top, other, unknown))

    def pairs(
        self,
        pairs: Source | Sequence[tuple[str, str]],
        *,
        input: str = "raw",
        split: str = "auto",
        unknown: str = "penalty",
    ) -> PairAccuracy:
        """Accuracy on (good, bad) sentences, or on a file of them."""
        from lmrepl.reading.pairs import read_pairs
        from lmrepl.tasks.choose import judge_pairs

        listed = read_pairs(pairs) if isinstance(pairs, str | os.PathLike) else pairs
        return judge_pairs(self.predictor(input, split), listed, unknown)

    def evaluate(
        self,
        corpus: CorpusLike | PlainText,
        *,
        accuracy: bool = False,
        input: str = "tokens",
        split: str = "auto",
        encoding: str | None = None,
        field: str | None = None,
        no_header: bool = False,
        file_format: str | None = None,
        speaker: str | None = None,
        unknown: str = "model",
    ) -> Evaluation:
        """Pooled perplexity and bits a byte; with `accuracy`, also top-1, top-5 and keystrokes saved."""
        from lmrepl.corpus.plain import PlainText
        from lmrepl.tasks.evaluate import evaluate, evaluate_plain

        predictor = self.predictor(input)
        read = ReadOptions(split, encoding, field, file_format, speaker, no_header)
        if self.is_pretrained or isinstance(corpus, PlainText):
            return evaluate_plain(predictor, read_plain(corpus, read), accuracy, unknown)
        codec = self.bundle.text_codec("eval")
        corpus = read_as(codec, corpus, read, predictor.raw)
        sentences = corpus.encode_for(codec)
        if training_hash(self.bundle, sentences):
            log.warning(
                "%s is the training text of %s, so this measures its memory, not how it does on new text.",
                corpus.name,
                self.name,
            )
        return evaluate(predictor, corpus, sentences, accuracy, unknown)

    @takes_numpy_scalars
    def explain(
        self,
        text: str,
        *,
        input: str = "tokens",
        split: str = "auto",
        layer: int | None = None,
        head: int | None = None,
    ) -> Explanation:
        """Why the last word of `text` got its probability. `layer` and `head` choose the attention."""
        from lmrepl.tasks.explain import explain

        return explain(self.predictor(input, split), text, self.texts.sequences, layer, head)

    def count(self, text: str, *, input: str = "tokens", split: str = "auto") -> Results[NgramCount]:
        """The text's n-grams with their training counts: up to the model's order, or all with the corpus."""
        from lmrepl.tasks.count import count_in_corpus, count_in_model

        predictor = self.predictor(input, split)
        if self.texts.sequences is None:
            return Results(count_in_model(predictor, text))
        return Results(count_in_corpus(self.texts.sequences, predictor.sequences(text)))

    def tokenize(self, text: str, *, input: str = "tokens", split: str = "auto") -> list[list[str]]:
        """The tokens of each sentence of a line. An unknown word keeps its letters."""
        return [[token.text for token in sentence] for sentence in self.predictor(input, split).align(text)]

    def similar(self, word: str, top: int = 10) -> Results[Neighbour]:
        """The nearest words among a network's embeddings."""
        from lmrepl.tasks.predict import similar

        return Results(similar(self.predictor("raw"), word, top))

    @takes_numpy_scalars
    def word_map(self, words: str | Sequence[str], top: int = 5) -> WordMap:
        """The words, and `top` neighbours of each, on a plane. A string is cut at its spaces."""
        from lmrepl.tasks.word_map import word_map

        return word_map(self.predictor("raw"), words.split() if isinstance(words, str) else list(words), top)

    def info(self) -> ModelInfo:
        from lmrepl.results.facts import ModelInfo

        codec, model, trained_on = self.codec, self.bundle.model, self.bundle.provenance
        about = model.describe()
        limits = {name: getattr(each, name) for each in trained_on[:1] for name in ("min_count", "max_vocab")}
        return ModelInfo(
            kind=model.kind,
            title=about.title,
            vocabulary=model.size - 1,
            parameters=about.parameters,
            settings=about.settings | limits,
            # Without the rules, which are found from a corpus and are no option of loading it.
            text_options={name: value for name, value in asdict(codec.options).items() if name != "rules"},
            corpus=", ".join(self.corpus_names) or None,
            corpus_words=sum(each.words for each in trained_on) or None,
            blocks=about.blocks,
            history=about.history,
            notes=about.notes,
            keeps_text=bool(self.bundle.texts),
        )

    @takes_numpy_scalars
    def save(self, name: Source, *, keep_text: bool | None = None) -> Path:
        """Writes the model file under a path or a saved name, and returns its path.

        `keep_text` says whether the file holds the corpus at hand; by default, as `info` has it.
        """
        path = places.model_destination(name)
        bundle = self.bundle if keep_text is None else self._with_text(keep_text)
        write_bundle(bundle, path, "safetensors")
        self.bundle = bundle
        return path

    def _in_own_ids(self, corpus: Corpus) -> Sentences | None:
        """None if the corpus was cut into other tokens than the model's."""
        if not same_tokens(self.codec, corpus.codec):
            return None
        return corpus.encode_for(self.bundle.text_codec("A loaded corpus"))

    def _with_text(self, keep_text: bool) -> Bundle:
        if keep_text and not self.corpus_at_hand:
            raise OptionError(f"--keep-text needs the corpus of {self.name}; name it with -c, or :load it.")
        return replace(self.bundle, texts=self.texts.ids if keep_text else {})

    def export(self, file: Source) -> Path:
        """Writes .arpa, .arpa.gz, .vec or .safetensors, by the file's ending."""
        path, kind = places.export_destination(file)
        write_bundle(self.bundle, path, kind)
        return path

    def predictor(self, input: str, split: str = "auto") -> Predictor:
        """The codec and the model together, as every task takes them."""
        if (input, split) not in self._predictors:
            if input not in ("tokens", "raw"):
                raise OptionError(f"--input is tokens or raw, not {input!r}.")
            whole = ReadOptions(split).split in ("lines", "paragraphs")
            codec, model = self.codec, self.bundle.model
            self._predictors[input, split] = Predictor(codec, model, raw=input == "raw", whole=whole)
        return self._predictors[input, split]


def load_model(
    name: Source, *, verify: bool = False, mapped: bool = False, progress: bool = False
) -> LanguageModel:
    """Opens a model file, an ARPA file, a saved name, or a pretrained model: hf:ORG/NAME or a folder.

    A model on the Hub is downloaded the first time; `progress` draws bars for that on a terminal.

    `mapped` opens a large file at once, but then the file must not be written to while the model is in
    use. `verify` overrules it, so that the checksum is checked.
    """
    if (source := places.find_pretrained(name)) is not None:
        from lmrepl.api.pretrained import PretrainedModel

        return PretrainedModel(source, progress=progress)
    path = places.find_model(name)
    return LanguageModel(read_bundle(path, verify, mapped=mapped), places.model_name(path))
