"""Asking a model about the next word, and about what it has learnt."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lmrepl.api.core import ModelCore
from lmrepl.api.scalars import takes_numpy_scalars
from lmrepl.results.display import Results

if TYPE_CHECKING:
    from lmrepl.results.bigrams import BigramTable
    from lmrepl.results.experiments import WordMap
    from lmrepl.results.explanation import Explanation
    from lmrepl.results.facts import Neighbour, NgramCount
    from lmrepl.results.prediction import Completion, Prediction, Suggestions


class Predicting(ModelCore):
    @takes_numpy_scalars
    def next_words(
        self,
        prefix: str = "",
        top: int = 10,
        *,
        input: str = "raw",
        split: str = "auto",
        endings: bool = False,
        temperature: float | None = None,
    ) -> Prediction:
        """The likeliest next words; `top=0` gives them all. `endings` finishes those that are pieces.

        With `temperature` it is the table that `sample` draws from, which has no unknown word.
        """
        from lmrepl.tasks.predict import next_words

        return next_words(self.predictor(input, split), prefix, top, endings, temperature)

    @takes_numpy_scalars
    def complete(
        self,
        text: str,
        top: int = 10,
        *,
        max_words: int | None = None,
        input: str = "raw",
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
    def explain(
        self,
        text: str,
        *,
        input: str = "raw",
        split: str = "auto",
        layer: int | None = None,
        head: int | None = None,
        matrix: bool = False,
    ) -> Explanation:
        """Why the last word of `text` got its probability. `layer` and `head` choose the attention.

        `matrix` adds a transformer's attention from every token to every token.
        """
        from lmrepl.tasks.explain import explain

        return explain(self.predictor(input, split), text, self.texts.sequences, layer, head, matrix)

    @takes_numpy_scalars
    def count(
        self,
        text: str | None = None,
        *,
        order: int | None = None,
        top: int | None = None,
        input: str = "raw",
        split: str = "auto",
    ) -> Results[NgramCount]:
        """The text's n-grams with their training counts: up to the model's order, or all with the corpus.

        With no text, the `top` commonest (10) of one `order` (1). `top=0` gives them all.
        """
        from lmrepl.tasks.count import count_in_corpus, count_in_model
        from lmrepl.tasks.sparsity import chosen_counts, commonest_in_corpus, commonest_in_model

        predictor, corpus = self.predictor(input, split), self.texts.sequences
        if corpus is None:
            if text is None:
                return Results(commonest_in_model(self.codec, predictor.model, order, top))
            counts = count_in_model(predictor, text)
        elif text is None:
            return Results(commonest_in_corpus(self.codec, corpus, order, top))
        else:
            counts = count_in_corpus(corpus, predictor.sequences(text))
        return Results(chosen_counts(counts, order, top))

    def bigram_table(self, words: str | Sequence[str], *, input: str = "raw") -> BigramTable:
        """How often each of the words followed each in training, and how likely the model finds that."""
        from lmrepl.tasks.sparsity import bigram_table

        text = words if isinstance(words, str) else " ".join(words)
        return bigram_table(self.predictor(input), self.texts.sequences, text)

    def tokenize(self, text: str, *, input: str = "raw", split: str = "auto") -> list[list[str]]:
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
