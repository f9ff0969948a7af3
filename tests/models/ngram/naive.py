"""The textbook smoothings on dictionaries, sharing nothing with lmrepl."""

from collections import Counter
from functools import cache


class NaiveModel:
    def __init__(self, sentences, order, smoothing, k=1.0, prune=(0,)):
        self.order, self.smoothing, self.k, self.prune = order, smoothing, k, prune
        self.words = sorted({word for sentence in sentences for word in sentence} | {"</s>", "<unk>"})
        self.raw = Counter(
            tuple(padded[start : start + n])
            for padded in (["<s>", *sentence, "</s>"] for sentence in sentences)
            for n in range(1, order + 1)
            for start in range(len(padded) - n + 1)
        )
        del self.raw[("<s>",)]
        self.counts = self.raw
        if smoothing == "kneser-ney":
            preceded = Counter(ngram[1:] for ngram in self.raw)
            self.counts = {
                g: c if len(g) == order or g[0] == "<s>" else preceded[g] for g, c in self.raw.items()
            }
        self.distribution = cache(self._distribution)

    def table(self, prefix):
        known = ["<s>", *(word if word in self.words else "<unk>" for word in prefix)]
        return self.distribution(tuple(known[max(len(known) - self.order + 1, 0) :]))

    def _distribution(self, context):
        seen = {w: self.counts[(*context, w)] for w in self.words if (*context, w) in self.counts}
        total = sum(seen.values())
        if self.smoothing == "mle":
            return {word: count / total for word, count in seen.items()}
        if self.smoothing == "add-k":
            return {w: (seen.get(w, 0) + self.k) / (total + self.k * len(self.words)) for w in self.words}
        lower = self.distribution(context[1:]) if context else dict.fromkeys(self.words, 1 / len(self.words))
        if not seen:
            return lower
        if self.smoothing == "witten-bell":
            return {w: (seen.get(w, 0) + len(seen) * lower[w]) / (total + len(seen)) for w in self.words}
        n = Counter(count for ngram, count in self.counts.items() if len(ngram) == len(context) + 1)
        if self.smoothing == "katz":
            return self._katz(seen, n, lower)
        discounts = self._kneser_ney_discounts(n)
        threshold = self.prune[min(len(context), len(self.prune) - 1)]
        kept = {
            w: (c - discounts[min(c, 3)]) / total
            for w, c in seen.items()
            if self.raw[(*context, w)] > threshold
        }
        return {w: kept.get(w, 0) + (1 - sum(kept.values())) * lower[w] for w in self.words}

    @staticmethod
    def _kneser_ney_discounts(n):
        try:
            y = n[1] / (n[1] + 2 * n[2])
            discounts = {1: 1 - 2 * y * n[2] / n[1], 2: 2 - 3 * y * n[3] / n[2], 3: 3 - 4 * y * n[4] / n[3]}
        except ZeroDivisionError:
            discounts = {1: 0}
        return discounts if min(discounts.values()) > 0 else {1: 0.5, 2: 1, 3: 1.5}

    def _katz(self, seen, n, lower):
        total = sum(seen.values())
        if len(seen) == len(self.words):
            return {word: count / total for word, count in seen.items()}
        try:
            a = 6 * n[6] / n[1]
            ratios = {r: ((r + 1) * n[r + 1] / (r * n[r]) - a) / (1 - a) for r in range(1, 6)}
        except ZeroDivisionError:
            a, ratios = 1, {}
        if not (0 < a < 1 and all(0 < ratio <= 1 for ratio in ratios.values())):
            ratios = {r: (r - 0.5) / r for r in range(1, 6)}
        kept = {word: count * ratios.get(count, 1) for word, count in seen.items()}
        if kept == seen:
            kept = {word: count - 0.5 for word, count in seen.items()}
        alpha = (1 - sum(kept.values()) / total) / sum(lower[w] for w in self.words if w not in seen)
        return {w: kept[w] / total if w in seen else alpha * lower[w] for w in self.words}
