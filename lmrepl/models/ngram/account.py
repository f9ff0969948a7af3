"""An n-gram model's account of itself: what it stores, and the arithmetic behind one probability."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from lmrepl.ids import NO_START, START, Array
from lmrepl.models.base import Account, OrderAccount
from lmrepl.models.ngram.options import ONE_ORDER_SMOOTHINGS, SMOOTHING_TITLES, NgramOptions
from lmrepl.models.ngram.tables import Tables
from lmrepl.results.training import Block, Description

_RULES = {
    None: "A listed n-gram has its own probability; any other gets back-off × the order below.",
    "mle": "P = count / context count.",
    "add-k": "P = (count + k) / (context count + k × vocabulary).",
    "witten-bell": "P = count / (context count + kinds of follower) + back-off × the order below.",
    "katz": "P = (count − discount) / context count, or, with no count, back-off × the order below.",
    "kneser-ney": "P = (adjusted − discount) / adjusted total + back-off × the order below. Below the top "
    "order, the adjusted count is how many different words precede the n-gram.",
}


def describe(tables: Tables, options: NgramOptions | None) -> Description:
    order = tables.trie.order
    blocks = []
    for k, keys in enumerate(tables.trie.keys, 1):
        backs_off = k < order and not (options and options.smoothing == "mle")
        role = "probability and back-off" if backs_off else "probability"
        blocks.append(Block(f"{k}-grams", (len(keys),), len(keys) * (1 + backs_off), role))
    if options is None:
        return Description(f"{order}-gram, from ARPA", f"ngram{order}", {"order": order}, tuple(blocks))

    title, name = f"{order}-gram, {SMOOTHING_TITLES[options.smoothing]}", f"ngram{order}"
    settings: dict[str, object] = {"order": order, "smoothing": options.smoothing}
    if options.smoothing != "kneser-ney":
        name += f"-{options.smoothing}"
    if options.smoothing == "add-k":
        settings["k"] = options.k or 1.0
    if any(options.prune):
        settings["prune"] = list(options.prune)
        title, name = f"{title}, pruned", f"{name}-pruned"
    return Description(title, name, settings, tuple(blocks))


def explain(tables: Tables, options: NgramOptions | None, context: Array, word: int) -> Account:
    context = context[1:] if context[0] == NO_START else context
    longest = min(len(context), tables.trie.order - 1)
    one_order = options is not None and options.smoothing in ONE_ORDER_SMOOTHINGS
    below = 1 / (tables.trie.size - 1)
    orders = []
    for length in [longest] if one_order else range(longest + 1):
        ngram = np.array([*context[len(context) - length :], word])
        orders.append(_explain_order(tables, options, ngram, below))
        below = orders[-1].prob
    return Account(orders=tuple(reversed(orders)), notes=(_RULES[options.smoothing if options else None],))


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

    followers = np.arange(len(trie.keys[length]))[trie.followers(length + 1, np.array([context]))[1]]
    followers = followers[trie.words(length + 1, followers) != START]
    count = int(tables.counts[length][node]) if node >= 0 else 0
    if length:
        total = int(tables.counts[length - 1][context]) if context >= 0 else 0
    else:
        total = int(tables.counts[0][followers].sum())
    account = OrderAccount(length, prob, count, total, adjusted=count, discount=0.0, backoff=backoff)

    if options.smoothing == "mle":
        formula = f"{count:,} / {total:,}" if total else "0 / 0, no answer"
        return replace(account, prob=prob if count else 0.0, backoff=0.0, formula=formula)
    if options.smoothing == "add-k":
        k, words = options.k or 1.0, trie.size - 1
        formula = f"({count:,} + {k:g}) / ({total:,} + {k:g} × {words:,})"
        return replace(account, backoff=k * words / (total + k * words), formula=formula)
    if not total or not len(followers):
        return replace(account, formula=f"{backoff:.4g} × {below:.4g}")

    counts = tables.smoothed_counts(length + 1)[followers].astype(np.int64)
    if options.smoothing == "witten-bell":
        types = int(np.count_nonzero(counts))
        backoff = types / (total + types)
        formula = f"{count:,} / ({total:,} + {types:,}) + {backoff:.4g} × {below:.4g}"
        return replace(account, backoff=backoff, formula=formula)
    if options.smoothing == "katz":
        if not length:  # the unigrams' weight on the uniform distribution is not stored
            unseen = tables.log_probs[0][followers[counts == 0]]
            backoff = 10 ** float(unseen[0]) / below if len(unseen) else 1.0
        discount = max(round(count - prob * total, 3), 0.0) if 0 < count < 1000 else 0.0
        formula = f"({count:,} − {discount:.3g}) / {total:,}" if count else f"{backoff:.4g} × {below:.4g}"
        return replace(account, discount=discount, backoff=backoff, formula=formula)

    discounts = np.array([0, *tables.discounts[length]])
    adjusted = int(tables.smoothed_counts(length + 1)[node]) if node >= 0 else 0
    discount = float(discounts[min(adjusted, 3)])
    kept = float((counts - discounts.take(counts, mode="clip")).sum())
    # Pruned followers are gone, but their counts are still in the total; the back-off weight implies it.
    pruned = options.threshold(length + 1) and backoff < 1
    adjusted_total = round(kept / (1 - backoff)) if pruned else int(counts.sum())
    if not length:
        backoff = 1 - kept / adjusted_total
    formula = f"({adjusted:,} − {discount:.4g}) / {adjusted_total:,} + {backoff:.4g} × {below:.4g}"
    return replace(account, adjusted=adjusted, discount=discount, backoff=backoff, formula=formula)
