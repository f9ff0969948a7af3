"""Why the last word of a text got its probability."""

import numpy as np

from lmrepl.errors import OptionError
from lmrepl.ids import Sentences
from lmrepl.results.explanation import Explanation, Influence, Part, Source, Step
from lmrepl.tasks.copies import occurrences
from lmrepl.tasks.predictor import Predictor, Prefix

_MOST_INFLUENCES = 100  # the cost grows with their square
_SOURCES, _SOURCE_MARGIN = 3, 10


def explain(predictor: Predictor, text: str, corpus: Sentences | None) -> Explanation:
    tokens = (predictor.align(text) or [[]])[-1]
    codec, end_token = predictor.codec, predictor.vocabulary.word(predictor.codec.end_id)
    if codec.appends_end and text.rstrip().lower().endswith(end_token):
        before, word, spelt = text.rstrip()[: -len(end_token)], codec.end_id, end_token
    elif tokens:
        *tokens, last = tokens
        before, word, spelt = text[: last.start], last.id, last.text
    else:
        raise OptionError("explain needs some text, ending in the word to explain.")
    if codec.breaks:  # the earlier sentences are context too
        tokens = predictor.prefix(text).tokens
        del tokens[max((place for place, token in enumerate(tokens) if token.id == word), default=0) :]
    prefix, model = predictor.prefix_of(tokens), predictor.model
    prob = float(model.predict(predictor.state_after(prefix.ids))[0, word])
    account = model.explain(np.array(prefix.ids, np.int32), word)
    context = predictor.context(prefix)
    steps = tuple(
        Step(
            context[len(context) - order.context_length :],
            order.count,
            order.context_count,
            order.adjusted,
            order.discount,
            order.backoff,
            order.prob if index else prob,  # to the last digit, as the table has it
            order.formula,
        )
        for index, order in enumerate(account.orders)
    )
    sources: tuple[Source, ...] = ()
    if corpus is not None and (counted := [len(step.context) for step in steps if step.count]):
        sources = _sources(predictor, corpus, [*prefix.ids[len(prefix.ids) - counted[0] :], word])
    return Explanation(
        text=text,
        word=spelt,
        prob=prob,
        unknown=word == codec.unknown_id,
        prefix=before,
        words=predictor.prefix_words(prefix),
        context=context,
        steps=steps,
        influence=() if steps else _influence(predictor, prefix, word),
        stages=account.stages,
        parts=tuple(Part(name, w, p, w * p / prob if prob else 0.0) for name, w, p in account.parts),
        sources=sources,
        notes=account.notes,
    )


def _influence(predictor: Predictor, prefix: Prefix, word: int) -> tuple[Influence, ...]:
    """How many bits the word loses when each token in turn is made unknown, if the codec has such a token."""
    if predictor.codec.unknown_id is None:
        return ()
    tokens, model = prefix.tokens[-_MOST_INFLUENCES:], predictor.model
    varied = min(len(tokens), len(tokens) if model.reach is None else model.reach)
    fixed = len(prefix.ids) - varied
    # Row i has its i-th word replaced; the last row is the text itself.
    rows = np.tile(np.array(prefix.ids[fixed:], np.int32), (varied + 1, 1))
    rows[np.arange(varied), np.arange(varied)] = predictor.codec.unknown_id
    state = model.select(predictor.state_after(prefix.ids[:fixed]), np.zeros(varied + 1, int))
    for column in rows.T:
        state = model.advance(state, column)
    bits = np.log2(np.maximum(model.predict(state)[:, word].astype(np.float64), 1e-45))
    drops = [0.0] * (len(tokens) - varied) + (bits[-1] - bits[:-1]).tolist()
    return tuple(Influence(token.text, drop) for token, drop in zip(tokens, drops, strict=True))


def _sources(predictor: Predictor, corpus: Sentences, ngram: list[int]) -> tuple[Source, ...]:
    sources: dict[str, Source] = {}
    for start in occurrences(corpus, ngram)[:100].tolist():
        sentence = int(corpus.bounds.searchsorted(start, "right")) - 1
        first, end = int(corpus.bounds[sentence]) + 1, int(corpus.bounds[sentence + 1])  # of its own tokens
        if predictor.codec.appends_end:
            end -= 1
        begin, stop = max(start, first), min(start + len(ngram), end)
        left, right = max(first, begin - _SOURCE_MARGIN), min(end, stop + _SOURCE_MARGIN)
        if begin >= stop:
            break
        text, spans = predictor.codec.write([corpus.ids[left:right].tolist()], "… " if left > first else "")
        if right < end:
            text += " …"
        sources.setdefault(text, Source(text, spans[begin - left][0], spans[stop - 1 - left][1]))
        if len(sources) == _SOURCES:
            break
    return tuple(sources.values())
