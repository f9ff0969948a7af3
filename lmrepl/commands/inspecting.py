"""count, tokenize, similar and info."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from functools import partial

import click

from lmrepl.api.corpora import corpus_from_text, corpus_info, count_ngrams
from lmrepl.api.model import LanguageModel
from lmrepl.api.training import train
from lmrepl.commands import corpus, options
from lmrepl.commands.group import command
from lmrepl.commands.query import Query, asks_model, model_options, with_query
from lmrepl.corpus.corpus import Corpus
from lmrepl.results.facts import NgramCount
from lmrepl.views import notices, sheets


@command("count", free_text=True)
@options.text
@options.file
@asks_model
def count(query: Query) -> None:
    """Count the text's unigrams, bigrams and so on in the corpus.

    With -m alone the counts are the model's own, which stop at its order.
    """
    texts = query.texts()
    counter: Callable[[str], list[NgramCount]]
    if not query.model_names and (source := _chosen_corpus(query)):
        counter, origin = partial(count_ngrams, source), {"corpus": source.name}
    else:
        model = query.model()
        counter, origin = partial(model.count, **query.reading), {"model": model.name}
    for text in texts:
        if query.reads_stream and not text.strip():
            continue
        counts = counter(text)
        if query.output.is_table:
            from lmrepl.views.tables.measures import show_counts

            show_counts(query.screen, counts)
        else:
            objects = [origin | {"order": len(each.ngram)} | asdict(each) for each in counts]
            query.output.sheet(sheets.of_objects(objects, ("order", "ngram", "count")))


def _chosen_corpus(query: Query) -> Corpus | None:
    if query.corpus_names:
        return corpus.load(query.workspace, query.corpus_request(), announce=False).training
    return query.workspace.corpus.training if query.workspace.corpus else None


@command("tokenize", free_text=True)
@options.text
@options.file
@asks_model
def tokenize(query: Query) -> None:
    """Print text as the model reads it, a sentence a line.

    With no model, the text options say how to read, and lines are cut into sentences.
    """
    stream = query.stream()
    model = _tokenizing_model(query)
    line = 0
    for batch in stream.texts(query.field) if stream else [[query.text]]:
        found = [
            (line + row, each)
            for row, text in enumerate(batch, 1)
            for each in model.tokenize(text, **query.reading)
        ]
        line += len(batch)
        if query.output.is_table:
            query.output.lines(" ".join(tokens) for _, tokens in found)
        elif query.output.is_plain:  # another toolkit must get the very tokens that the model has
            query.output.text("".join(" ".join(tokens) + "\n" for _, tokens in found))
        else:
            objects = [{"model": model.name, "line": number, "tokens": tokens} for number, tokens in found]
            query.output.sheet(sheets.of_objects(objects, ("line", "tokens")))


def _tokenizing_model(query: Query) -> LanguageModel:
    if query.model_names or query.corpus_names or query.workspace.in_repl:
        return query.model()
    split = "lines" if query.pretokenized else "prose"
    chosen = corpus.given(unit=query.unit, keep_case=query.keep_case, pretokenized=query.pretokenized)
    return train("ngram", corpus_from_text("a", split=split, **chosen), order=1, smoothing="mle")


@command("similar", free_text=True)
@click.argument("words", nargs=-1, required=True, metavar="WORD")
@options.top(10, "How many words; 0 is all.")
@options.together(options.model, options.output, with_query)
def similar(query: Query, top: int) -> None:
    """Show the nearest words among a network's embeddings."""
    model = query.model(default=False)
    neighbours = model.similar(query.text, top)
    if query.output.is_table:
        from lmrepl.views.tables.measures import show_neighbours

        show_neighbours(query.screen, neighbours)
    else:
        query.output.sheet(sheets.neighbours(model.name, query.text, neighbours))


@command("info")
@click.argument("names", nargs=-1, type=options.MODEL, metavar="[MODEL]...")
@options.together(model_options, options.output, with_query)
def info(query: Query, names: tuple[str, ...]) -> None:
    """Describe a model, and check its file. With -c alone, describe a corpus."""
    query.model_names += names
    if not query.model_names and (source := _chosen_corpus(query)):
        _show_corpus(query, source)
        if query.corpus_names or query.workspace.current is None:
            return
        if query.output.is_table:
            query.screen.blank()
    for model in query.models(verify=True):
        if query.output.is_table:
            from lmrepl.views.tables.facts import show_model

            show_model(query.screen, model.name, model.info())
        else:
            query.output.sheet(sheets.model_info(model.name, model.info()))


def _show_corpus(query: Query, source: Corpus) -> None:
    with notices.working("Counting..."):
        facts = corpus_info(source)
    if query.output.is_table:
        from lmrepl.views.tables.facts import show_corpus

        show_corpus(query.screen, facts)
    else:
        query.output.sheet(sheets.corpus_info(facts))
