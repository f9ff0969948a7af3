"""count, tokenize, similar and info."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import product
from typing import Any

import click

from lmrepl.api.corpora import corpus_from_text, corpus_info, count_ngrams
from lmrepl.api.model import LanguageModel
from lmrepl.api.training import train
from lmrepl.commands import corpus, options
from lmrepl.commands.group import command
from lmrepl.commands.models import ModelChoice, chooses_models, with_choice
from lmrepl.commands.text import Text, asks_about_text
from lmrepl.corpus.corpus import Corpus
from lmrepl.errors import OptionError
from lmrepl.results.bigrams import BigramTable
from lmrepl.results.experiments import WordMap
from lmrepl.results.facts import ModelInfo, NgramCount
from lmrepl.views import notices, terminal
from lmrepl.views.output import Output
from lmrepl.views.piped import fields

_LINES_FOR_BOTH = 44  # a corpus's description, and a network's


@command("count", free_text=True)
@options.text
@click.option("--order", type=int, metavar="N", help="Only N-grams.  [default: with no text, 1]")
@click.option("--top", type=int, metavar="K", help="The K commonest; 0 is all.  [default: with no text, 10]")
@click.option("--matrix", is_flag=True, help="A table of the words' bigrams: counts, and probabilities.")
@asks_about_text(instead_of_text=("order", "top"))
def count(choice: ModelChoice, text: Text, output: Output, matrix: bool, **chosen: Any) -> None:
    """Count the text's n-grams in the corpus, or with --order and no text list the commonest.

    With -m alone the counts are the model's own, which stop at its order.
    """
    lines: Iterable[str | None] = [text.typed or None]
    if text.is_stream:
        lines = (line for line in text.lines() if line.strip())
    if matrix:
        if any(value is not None for value in chosen.values()):
            raise OptionError("--matrix shows all the bigrams of its words; leave out --order and --top.")
        model = choice.one()
        for line in lines:
            _show_bigrams(output, model.name, model.bigram_table(line or "", input=text.reading["input"]))
        return
    counter: Callable[..., Sequence[NgramCount]]
    if not choice.names and (source := _chosen_corpus(choice)):
        counter, origin = partial(count_ngrams, source), {"corpus": source.name}
    else:
        model = choice.one()
        counter, origin = (
            partial(model.count, input=text.reading["input"], split=text.reading["split"]),
            {"model": model.name},
        )
    for line in lines:
        _show_counts(output, origin, counter(line, **chosen), are_commonest=line is None)


def _show_counts(
    output: Output, origin: dict[str, str], counts: Sequence[NgramCount], are_commonest: bool
) -> None:
    objects = [origin | {"order": len(each.ngram)} | asdict(each) for each in counts]
    output.show(
        fields.of_objects(objects, ("order", "ngram", "count")),
        lambda screen: (terminal.counts.show_commonest if are_commonest else terminal.counts.show_counts)(
            screen, counts
        ),
    )


def _show_bigrams(output: Output, model: str, table: BigramTable) -> None:
    pairs = zip(table.records(), product(table.words, repeat=2), strict=True)
    objects = [{"model": model} | record | {"ngram": pair} for record, pair in pairs]
    sheet = fields.of_objects(objects, ("order", "ngram", "count", "prob"))
    output.show(sheet, lambda screen: terminal.counts.show_bigrams(screen, table))


def _chosen_corpus(choice: ModelChoice) -> Corpus | None:
    if choice.request.sources:
        return corpus.load(choice.request, choice.workspace.confirm, announce=False).training
    return choice.workspace.corpus.training if choice.workspace.corpus else None


@command("tokenize", free_text=True)
@options.text
@asks_about_text()
def tokenize(choice: ModelChoice, text: Text, output: Output) -> None:
    """Print text as the model reads it, a sentence a line.

    With no model, the text options say how to read, and lines are cut into sentences.
    """
    batches = text.batches()
    model = choice.one() if choice.names or choice.request.sources or choice.workspace.in_repl else None
    line = 0
    for batch in batches:
        model = model or _model_that_reads(choice, "\n".join(batch))
        found = [
            (line + row, each)
            for row, typed in enumerate(batch, 1)
            for each in model.tokenize(typed, **text.reading)
        ]
        line += len(batch)
        if output.format != "jsonl":  # a token's own space must not pass for a gap between tokens
            found = [(number, list(map(model.codec.unit.visible, tokens))) for number, tokens in found]
        _show_tokens(output, model.name, found)


def _show_tokens(output: Output, model: str, found: list[tuple[int, list[str]]]) -> None:
    """`found` has each sentence's tokens, with the number of its line."""
    lines = [" ".join(tokens) for _, tokens in found]
    if output.is_plain:  # another toolkit must get the very tokens that the model has
        output.text("".join(line + "\n" for line in lines))
        return
    objects = [{"model": model, "line": number, "tokens": tokens} for number, tokens in found]
    output.show(
        fields.of_objects(objects, ("line", "tokens")), lambda screen: terminal.rows.show_lines(screen, lines)
    )


def _model_that_reads(choice: ModelChoice, text: str) -> LanguageModel:
    """One that knows no words, but has the chosen text options and the rules of the text's language."""
    from lmrepl.tokens.recognition import rules_for

    chosen = options.CORPUS_FLAGS.among(choice.request.options)
    if chosen.get("unit") == "bpe":
        raise OptionError("The pieces of --unit bpe are learnt; name a corpus with -c, or a model with -m.")
    split = "lines" if chosen.get("pretokenized") else "prose"
    blank = corpus_from_text("a", split=split, **chosen).under_rules(rules_for(text))
    return train("ngram", blank, order=1, smoothing="mle")


@command("similar", free_text=True)
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@click.option(
    "--top",
    type=int,
    metavar="K",
    help="How many words; 0 is all, or on a map none.  [default: 10; on a map, 5]",
)
@click.option("--map", "as_map", is_flag=True, help="Draw several words and their neighbours on a plane.")
@options.together(options.model, with_choice, options.output)
def similar(
    choice: ModelChoice, output: Output, words: tuple[str, ...], top: int | None, as_map: bool
) -> None:
    """Show the nearest words among a network's embeddings."""
    model, word = replace(choice, one_answer=True).one(default=False), " ".join(words)
    if as_map:
        _show_map(output, model.word_map(word) if top is None else model.word_map(word, top), model.name)
        return
    neighbours = model.similar(word) if top is None else model.similar(word, top)
    sheet = fields.neighbours(model.name, word, neighbours)
    output.show(sheet, lambda screen: terminal.measures.show_neighbours(screen, neighbours))


def _show_map(output: Output, word_map: WordMap, model: str) -> None:
    points = word_map.records()
    sheet = fields.of_objects([{"model": model} | each for each in points], list(points[0]))
    output.show(sheet, lambda screen: terminal.plots.show_map(screen, word_map))


@command("info")
@click.argument("names", nargs=-1, type=options.MODEL, metavar="[MODEL]...")
@options.together(chooses_models, options.output)
def info(choice: ModelChoice, output: Output, names: tuple[str, ...]) -> None:
    """Describe a model, and check its file. With -c alone, describe a corpus."""
    choice = replace(choice, names=choice.names + names)
    if not choice.names and (source := _chosen_corpus(choice)):
        current = None if choice.request.sources else choice.workspace.current
        if current is None:
            _show_corpus(output, source)
            return
        if output.is_table and current.kind != "ngram" and output.screen.height < _LINES_FOR_BOTH:
            notices.notice("This screen shows only the model; :info -c NAME describes a corpus.")
        else:
            _show_corpus(output, source)
            if output.is_table:
                output.screen.blank()
    for model in choice.all():
        _show_model(output, model.name, model.info())


def _show_model(output: Output, name: str, facts: ModelInfo) -> None:
    output.show(fields.model_info(name, facts), lambda screen: terminal.facts.show_model(screen, name, facts))


def _show_corpus(output: Output, source: Corpus) -> None:
    with notices.working("Counting..."):
        facts = corpus_info(source)
    output.show(fields.corpus_info(facts), lambda screen: terminal.facts.show_corpus(screen, facts))
