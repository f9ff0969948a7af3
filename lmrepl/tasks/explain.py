"""Why the last word of a text got its probability."""

import numpy as np

from lmrepl.errors import LimitError, OptionError
from lmrepl.ids import Array, Sentences
from lmrepl.models.base import Account, HasAttention, Model
from lmrepl.results.explanation import Attention, Explanation, Part, Source, Step
from lmrepl.tasks.copies import occurrences
from lmrepl.tasks.influence import influence
from lmrepl.tasks.predictor import Predictor

_SOURCES, _SOURCE_MARGIN = 3, 10
_MOST_IN_A_MATRIX = 100  # tokens


def explain(
    predictor: Predictor,
    text: str,
    corpus: Sentences | None,
    layer: int | None = None,
    head: int | None = None,
    matrix: bool = False,
) -> Explanation:
    tokens = (predictor.align(text.rstrip(" ")) or [[]])[-1]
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
    account = _account(model, np.array(prefix.ids, np.int32), word, layer, head)
    context = predictor.context(prefix)
    seen = prefix.ids[len(prefix.ids) - len(context) :]
    attention_matrix = _attention_matrix(model, seen, layer, head) if matrix else ()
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
        influence=() if steps else influence(predictor, prefix, word),
        stages=account.stages,
        parts=tuple(Part(name, w, p, w * p / prob if prob else 0.0) for name, w, p in account.parts),
        sources=sources,
        notes=account.notes,
        attention=tuple(map(Attention, context, account.attention[len(prefix.ids) - len(context) :])),
        layer=layer,
        head=head,
        attention_matrix=attention_matrix,
    )


def _attention_matrix(
    model: Model, seen: list[int], layer: int | None, head: int | None
) -> tuple[tuple[float, ...], ...]:
    """No token looks ahead, so each row is the last token's attention in the text up to there."""
    if not isinstance(model, HasAttention):
        raise OptionError("Only a transformer has attention; leave out --matrix.")
    if len(seen) > _MOST_IN_A_MATRIX:
        raise LimitError(f"--matrix takes at most {_MOST_IN_A_MATRIX} tokens; give a shorter text.")
    ids = np.array(seen, np.int32)
    rows = (model.explain(ids[:stop], seen[-1], layer, head).attention for stop in range(1, len(ids) + 1))
    return tuple(row + (0.0,) * (len(ids) - len(row)) for row in rows)


def _account(model: Model, context: Array, word: int, layer: int | None, head: int | None) -> Account:
    if isinstance(model, HasAttention):
        return model.explain(context, word, layer, head)
    if layer is not None or head is not None:
        raise OptionError("Only a transformer has attention; leave out --layer and --head.")
    return model.explain(context, word)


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
        text = text.replace("\n", " ")  # a source is shown on one line
        if right < end:
            text += " …"
        sources.setdefault(text, Source(text, spans[begin - left][0], spans[stop - 1 - left][1]))
        if len(sources) == _SOURCES:
            break
    return tuple(sources.values())
