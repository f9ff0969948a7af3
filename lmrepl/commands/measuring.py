"""eval and pairs."""

from dataclasses import asdict, replace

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
from lmrepl.views import notices
from lmrepl.views.output import Output
from lmrepl.views.piped import fields


@command("eval")
@click.argument("sources", nargs=-1, type=options.CORPUS, metavar="CORPUS...")
@click.option("--accuracy", is_flag=True, help="Add top-1, top-5 and the keystrokes that 3 suggestions save.")
@options.unknown("model")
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
            results.append((model.name, model.evaluate(read[way], accuracy=accuracy, unknown=unknown)))
    if output.is_table:
        from lmrepl.views.terminal.measures import show_evaluations

        show_evaluations(output.screen, read[way].name, results)
    else:
        output.sheet(fields.evaluations(results))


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
    if loaded.held_out is None:
        name = loaded.whole.name
        notices.notice(f"Measuring on all of {name}; :load --holdout 0.1 keeps a test share back.")
        request = loaded.request
        return read_plain(request.sources, request.read_options) if model.is_pretrained else loaded.whole
    if model.trained_on(loaded.whole):
        notices.warning(
            f"{model.name} was trained on the held-out text too; :train it again for a fair test."
        )
    return loaded.held_out


@command("pairs")
@click.argument("files", nargs=-1, required=True, type=options.FILE, metavar="FILE...")
@options.unknown("penalty")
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
    if output.is_table:
        from lmrepl.views.terminal.measures import show_pairs

        show_pairs(output.screen, results)
    else:
        output.sheet(fields.of_objects([{"model": name} | asdict(result) for name, result in results]))
