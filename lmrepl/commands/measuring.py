"""eval and pairs."""

from __future__ import annotations

from dataclasses import asdict

import click

from lmrepl.api.corpora import read_as
from lmrepl.api.model import LanguageModel
from lmrepl.commands import corpus, options
from lmrepl.commands.group import command
from lmrepl.commands.query import Query, asks_model, warn_if_not_comparable
from lmrepl.commands.scoring import unknown_option
from lmrepl.corpus.corpus import Corpus
from lmrepl.errors import OptionError
from lmrepl.reading.options import ReadOptions
from lmrepl.reading.pairs import read_pairs
from lmrepl.views import notices, sheets


@command("eval")
@click.argument("sources", nargs=-1, type=options.CORPUS, metavar="CORPUS...")
@click.option("--accuracy", is_flag=True, help="Add top-1, top-5 and the keystrokes that 3 suggestions save.")
@unknown_option("model")
@asks_model
def evaluate(query: Query, sources: tuple[str, ...], accuracy: bool, unknown: str) -> None:
    """Measure pooled perplexity on a corpus.

    In the REPL the default is the text that :load --holdout kept back.
    """
    if not sources and query.workspace.corpus is None:
        raise OptionError(
            "Name the corpus to evaluate on, as in: eval -m MODEL test.txt (-c is training text)."
        )
    models = query.models()
    warn_if_not_comparable(models)
    read: dict[object, Corpus] = {}  # stdin can be read only once
    results = []
    for model in models:
        codec, raw = model._bundle.codec, query.input == "raw"
        way = (codec.options, raw and codec.vocabulary)
        with notices.working(f"Evaluating {model.name}..."):
            if not sources:
                read[way] = _loaded_text(query, model)
            elif way not in read:
                read[way] = read_as(
                    codec, sources, ReadOptions(query.split, query.encoding, query.field), raw
                )
            results.append((model.name, model.evaluate(read[way], accuracy=accuracy, unknown=unknown)))
    if query.output.is_table:
        from lmrepl.views.tables.measures import show_evaluations

        show_evaluations(query.screen, read[way].name, results)
    else:
        query.output.sheet(sheets.evaluations(results))


def _loaded_text(query: Query, model: LanguageModel) -> Corpus:
    loaded = query.workspace.corpus
    assert loaded is not None
    loaded = corpus.reread(query.workspace, loaded, loaded.request.read_as(model), announce=False)
    if loaded.held_out is None:
        notices.notice(
            f"Measuring on all of {loaded.whole.name}; :load --holdout 0.1 keeps a test share back."
        )
        return loaded.whole
    if model.trained_on(loaded.whole):
        notices.warning(
            f"{model.name} was trained on the held-out text too; :train it again for a fair test."
        )
    return loaded.held_out


@command("pairs")
@click.argument("files", nargs=-1, required=True, type=options.FILE, metavar="FILE...")
@unknown_option("penalty")
@asks_model
def pairs(query: Query, files: tuple[str, ...], unknown: str) -> None:
    """Measure how often a model prefers the good sentence of a minimal pair.

    FILE is BLiMP's JSON Lines, or has a good and a bad sentence on each line with a tab between.
    """
    listed = [
        pair for file in files for pair in read_pairs(file, ReadOptions(encoding=query.encoding).encoding)
    ]
    reading = query.reading | {"input": query.input or "raw"}
    results = [(model.name, model.pairs(listed, unknown=unknown, **reading)) for model in query.models()]
    if query.output.is_table:
        from lmrepl.views.tables.measures import show_pairs

        show_pairs(query.screen, results)
    else:
        query.output.sheet(sheets.of_objects([{"model": name} | asdict(result) for name, result in results]))
