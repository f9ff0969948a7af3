"""A few of a corpus's sentences, by which a person can see what was learnt."""

from lmrepl.corpus.corpus import Corpus

_COUNT = 3
_MAX_TOKENS = 300  # of one example
_MAX_CHARACTERS = 160


def examples(corpus: Corpus) -> tuple[str, ...]:
    """The middle sentence of each third of the corpus. They are not picked for looking well."""
    total = len(corpus.sentences)
    rows = sorted({total * (2 * part + 1) // (2 * _COUNT) for part in range(_COUNT)})
    return tuple(filter(None, (_written(corpus, row) for row in rows)))


def _written(corpus: Corpus, row: int) -> str:
    ids = corpus.sentences.row(row)[1:-1]
    text = " ".join(corpus.codec.write([ids[:_MAX_TOKENS].tolist()], close=False).text.split())
    is_whole = len(ids) <= _MAX_TOKENS and len(text) <= _MAX_CHARACTERS
    return text if is_whole else text[:_MAX_CHARACTERS].rstrip() + "..."
