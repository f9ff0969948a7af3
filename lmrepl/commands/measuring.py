"""eval and pairs."""

import shlex
from dataclasses import asdict, replace
from functools import partial

import click

from lmrepl.api.corpora import read_as, read_plain
from lmrepl.api.model import LanguageModel
from lmrepl.commands import corpus, options
from lmrepl.commands.group import command
from lmrepl.commands.models import ModelChoice, chooses_models, warn_if_not_comparable
from lmrepl.commands.workspace import Workspace
from lmrepl.corpus.corpus import Corpus
from lmrepl.corpus.plain import PlainText
from lmrepl.errors import OptionError
from lmrepl.reading.options import ReadOptions
from lmrepl.reading.pairs import read_pairs
from lmrepl.tokens.options import RuleSet
from lmrepl.views import notices, terminal
from lmrepl.views.output import Output
from lmrepl.views.piped import fields
from lmrepl.views.progress import show_evaluating


@command("eval")
@click.argument("sources", nargs=-1, type=options.CORPUS, metavar="CORPUS...")
@click.option("--accuracy", is_flag=True, help="Add top-1, top-5 and the keystrokes that 3 suggestions save.")
@options.unknown
@options.together(chooses_models, options.typing, options.output)
def evaluate(
    choice: ModelChoice,
    output: Output,
    input: str | None,
    sources: tuple[str, ...],
    accuracy: bool,
    unknown: str,
) -> None:
    """Measure pooled perplexity, and bits a byte, on a corpus.

    In the REPL the default is the text that :load --holdout kept back.
    """
    if not sources and choice.workspace.corpus is None:
        raise OptionError(
            "Name the corpus to evaluate on, as in: eval -m MODEL test.txt (-c is training text)."
        )
    models = choice.all()
    warn_if_not_comparable(models)
    read: dict[object, Corpus | PlainText] = {}  # stdin can be read only once
    results = []
    for model in models:
        # Raw text is fitted to a vocabulary, so only models that share one can share that reading.
        # Those that differ only in their language's rules share one too, which is cut again for each.
        way = (
            replace(model.codec.options, rules=RuleSet()),
            model.codec.vocabulary if input == "raw" else None,
        )
        with notices.working(f"Evaluating {model.name}..."):
            if not sources:
                read[way] = _loaded_text(choice.workspace, model)
            elif way not in read:
                read[way] = _named_text(model, sources, choice.request.read_options, input == "raw")
            result = model.evaluate(
                read[way],
                accuracy=accuracy,
                input=input,
                unknown=unknown,
                on_progress=partial(show_evaluating, model.name, notices.Stopwatch()),
            )
        results.append((model.name, result))
    name = read[way].name
    output.show(
        fields.evaluations(results), lambda screen: terminal.measures.show_evaluations(screen, name, results)
    )


def _named_text(
    model: LanguageModel, sources: tuple[str, ...], read: ReadOptions, raw: bool
) -> Corpus | PlainText:
    if model.is_pretrained:
        return read_plain(sources, read)
    return read_as(model.bundle.text_codec("eval"), sources, read, raw)


def _loaded_text(workspace: Workspace, model: LanguageModel) -> Corpus | PlainText:
    loaded = workspace.corpus
    assert loaded is not None
    if not model.is_pretrained:
        loaded = corpus.reread(loaded, loaded.request.read_as(model), workspace.confirm, announce=False)
    request, test = loaded.request, loaded.held_out
    if model.sentences_learnt(loaded.whole) > (len(loaded.training.sentences) if test else 0):
        if test:
            raise OptionError(
                f"{model.name} was trained on the held-out text too; :train it again for a fair test."
            )
        raise OptionError(
            f"{model.name} was trained on {loaded.whole.name}, and nothing is held out. For a fair test, use "
            f":load {shlex.join(request.sources)} --holdout 0.1 and then :train, or name another text."
        )
    if test:
        return test
    return read_plain(request.sources, request.read_options) if model.is_pretrained else loaded.whole


@command("pairs")
@click.argument("files", nargs=-1, required=True, type=options.FILE, metavar="FILE...")
@options.unknown
@options.together(chooses_models, options.typing, options.output)
def pairs(
    choice: ModelChoice, output: Output, input: str | None, files: tuple[str, ...], unknown: str
) -> None:
    """Measure how often a model prefers the good sentence of a minimal pair.

    FILE is BLiMP's JSON Lines, or has a good and a bad sentence on each line with a tab between.
    """
    listed = [pair for file in files for pair in read_pairs(file, choice.request.read_options.encoding)]
    reading = {"input": input or "raw", "split": choice.request.split}
    results = [(model.name, model.pairs(listed, unknown=unknown, **reading)) for model in choice.all()]
    output.show(
        fields.of_objects([{"model": name} | asdict(result) for name, result in results]),
        lambda screen: terminal.measures.show_pairs(screen, results),
    )
