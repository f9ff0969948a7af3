"""Facts about a model or a corpus."""

from dataclasses import dataclass

from lmrepl.results.training import Block, Epoch


@dataclass(frozen=True)
class ModelInfo:
    kind: str
    title: str
    vocabulary: int  # what can be predicted: the words, </s> and <unk>
    parameters: int
    settings: dict[str, object]
    text_options: dict[str, object]
    corpus: str | None
    corpus_words: int | None
    blocks: tuple[Block, ...]
    history: tuple[Epoch, ...]
    notes: tuple[str, ...]
    keeps_text: bool = False  # its file holds its corpus


@dataclass(frozen=True)
class NgramCount:
    ngram: tuple[str, ...]
    count: int


@dataclass(frozen=True)
class OrderInfo:
    order: int
    distinct: int
    seen_once: float  # the share of the distinct n-grams
    commonest: tuple[NgramCount, ...]


@dataclass(frozen=True)
class CorpusInfo:
    corpus: str
    sentences: int
    words: int
    vocabulary: int  # as in ModelInfo
    encoding: str
    split: str
    notes: tuple[str, ...]
    orders: tuple[OrderInfo, ...]
    examples: tuple[str, ...] = ()  # sentences from across the corpus, as they were learnt
    unit: str = "word"  # under "char", `words` counts characters


@dataclass(frozen=True)
class Neighbour:
    word: str
    cosine: float
