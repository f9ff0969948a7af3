"""An n-gram model's account of itself: what it stores, and the arithmetic behind one probability."""

import numpy as np

from lmrepl.ids import NO_START, START, Array
from lmrepl.models.base import Account, OrderAccount
from lmrepl.models.ngram.options import NgramOptions
from lmrepl.models.ngram.smoothing import Order
from lmrepl.models.ngram.tables import Tables
from lmrepl.results.training import Block, Description

_IMPORTED_RULE = "A listed n-gram has its own probability; any other gets back-off × the order below."


def describe(tables: Tables, options: NgramOptions | None) -> Description:
    order = tables.trie.order
    blocks = []
    for k, keys in enumerate(tables.trie.keys, 1):
        if k < order and not (options and options.method.gives_zeros):
            blocks.append(Block(f"{k}-grams", (len(keys),), 2 * len(keys), "probability and back-off"))
        else:
            blocks.append(Block(f"{k}-grams", (len(keys),), len(keys), "probability"))
    if options is None:
        return Description(f"{order}-gram, from ARPA", f"ngram{order}", {"order": order}, tuple(blocks))

    title, name = f"{order}-gram, {options.method.title}", f"ngram{order}"
    settings = {"order": order, "smoothing": options.smoothing, **options.own}
    if options.smoothing != NgramOptions.smoothing:
        name += f"-{options.smoothing}"
    if any(settings.pop("prune", ())):
        settings["prune"] = list(options.prune)
        title, name = f"{title}, pruned", f"{name}-pruned"
    return Description(title, name, settings, tuple(blocks), notes=_on_fixed_discounts(tables, options))


def _on_fixed_discounts(tables: Tables, options: NgramOptions) -> tuple[str, ...]:
    method = options.method
    by_order = enumerate(zip(tables.discounts, tables.trie.keys, strict=True), 1)
    fixed = [str(k) for k, (own, keys) in by_order if own and own == method.fixed_discounts and len(keys)]
    if not fixed:
        return ()
    orders = f"order{'s' if len(fixed) > 1 else ''} {', '.join(fixed)}"
    return (f"{method.title} discounts cannot be estimated from these counts at {orders}; using fixed ones.",)


def explain(tables: Tables, options: NgramOptions | None, context: Array, word: int) -> Account:
    context = context[1:] if context[0] == NO_START else context
    longest = min(len(context), tables.trie.order - 1)
    below = 1 / (tables.trie.size - 1)
    orders = []
    for length in [longest] if options and options.method.leftover == "uniform" else range(longest + 1):
        ngram = np.array([*context[len(context) - length :], word])
        orders.append(_explain_order(tables, options, ngram, below))
        below = orders[-1].prob
    rule = options.method.rule if options else _IMPORTED_RULE
    return Account(orders=tuple(reversed(orders)), notes=(rule,))


def _explain_order(tables: Tables, options: NgramOptions | None, ngram: Array, below: float) -> OrderAccount:
    """`below` is the word's probability one order down, which for the lowest is uniform."""
    trie, length = tables.trie, len(ngram) - 1
    context = int(trie.find_rows(ngram[None, :-1])[0]) if length else 0
    node = int(trie.find_rows(ngram[None])[0])
    backoff = 10 ** float(tables.backoffs[length - 1][context]) if length and context >= 0 else 1.0
    prob = 10 ** float(tables.log_probs[length][node]) if node >= 0 else backoff * below
    if options is None:
        formula = "listed" if node >= 0 else f"{backoff:.4g} × {below:.4g}"
        return OrderAccount(length, prob, backoff=backoff if length else None, formula=formula)

    # The smoothing runs again, on this context's followers alone.
    method, words = options.method, trie.size - 1
    span = trie.followers(length + 1, np.array([context]))[1]
    predicted = trie.words(length + 1, span) != START
    is_word = trie.words(length + 1, span)[predicted] == ngram[-1]  # (followers,)
    counts = tables.smoothed_counts(length + 1)[span][predicted].astype(np.int64)
    order = Order(counts, np.zeros(len(counts), np.intp), 1, words)
    freed = method.free(order, tables.discounts[length], options.own)
    taken = np.zeros(len(counts)) if freed.taken is None else freed.taken
    adjusted, discount, total = int(counts[is_word].sum()), float(taken[is_word].sum()), int(counts.sum())

    count = int(tables.counts[length][node]) if node >= 0 else 0
    if length:
        context_count = int(tables.counts[length - 1][context]) if context >= 0 else 0
    else:
        context_count = int(tables.counts[0][predicted].sum())
        backoff = float(method.probabilities(order, freed, below)[1][0])  # the unigrams' is not stored
    if options.threshold(length + 1) and backoff < 1:
        # Pruned followers are gone, but their counts are still in the total; the back-off weight implies it.
        total = round(float((counts - taken).sum()) / (1 - backoff))

    formula = method.arithmetic
    if method.gives_zeros and not total:
        prob, backoff, formula = 0.0, 0.0, "0 / 0, no answer"
    elif (method.leftover == "interpolated" and not total) or (method.leftover == "backed off" and not count):
        formula = "{backoff} × {below}"
    exact = {"count": adjusted, "total": total, "added": float(np.sum(freed.added)), "words": words}
    rounded = {"discount": discount, "backoff": backoff, "below": below}
    formula = formula.format(
        **{name: f"{number:,.12g}" for name, number in exact.items()},
        **{name: f"{number:.4g}" for name, number in rounded.items()},
        **options.own,
    )
    return OrderAccount(length, prob, count, context_count, adjusted, discount, backoff, formula)
