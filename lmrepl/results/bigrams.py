"""The textbook's table of bigrams."""

from dataclasses import dataclass

from lmrepl.results.display import Displayed, Record


@dataclass(frozen=True)
class BigramTable(Displayed):
    """In both matrices the row is a bigram's first word, and the column its second."""

    words: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]
    probs: tuple[tuple[float, ...], ...]  # the model's P(column | row), with no earlier context
    model: str  # its title
    sees_more: bool  # than one word, so that its rows are not those of a bigram model

    def records(self) -> list[Record]:
        return [
            {"order": 2, "ngram": f"{first} {second}", "count": count, "prob": prob}
            for first, counts, probs in zip(self.words, self.counts, self.probs, strict=True)
            for second, count, prob in zip(self.words, counts, probs, strict=True)
        ]
