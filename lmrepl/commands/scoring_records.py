"""score --group, score --regions, and score with several --field."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lmrepl.api.records import members_of, regions_of
from lmrepl.commands.models import ModelChoice, warn_if_not_comparable
from lmrepl.commands.text import Text
from lmrepl.errors import OptionError
from lmrepl.reading.batches import Batch, Stream
from lmrepl.reading.groups import Member, whole_groups
from lmrepl.results.display import Record
from lmrepl.results.scores import RecordScore, ScoreBatch
from lmrepl.tasks.groups import GroupScorer, SingleWordWatch
from lmrepl.tasks.predictor import Predictor
from lmrepl.tasks.score import ScoreOptions, Scorer
from lmrepl.views import terminal
from lmrepl.views.output import Output
from lmrepl.views.piped.records import RecordRows
from lmrepl.views.progress import ScoringProgress

_LINE_FIGURES = ("log10", "perplexity", "tokens", "unknown")


def score_groups(
    choice: ModelChoice, text: Text, output: Output, group: Sequence[str], settings: ScoreOptions
) -> None:
    stream = text.stream()
    if len(stream.fields) != 1:
        raise OptionError("--group needs records, from --file or stdin, and one --field to name their text.")
    names, predictors = _predictors(choice, text)
    figures = ["log10", "bits", "unknown", *(("entropy", "rank") if settings.entropy else ())]
    rows = RecordRows(names, stream.columns, figures, ["text"])
    scorers = [GroupScorer(predictor, settings) for predictor in predictors]
    progress, watch = _progress(names), SingleWordWatch(is_grouped=True)
    for groups in whole_groups(members_of(stream, group, by_name=False)):
        by_model, batches = zip(*(scorer.score(groups) for scorer in scorers), strict=True)
        _show_groups(output, rows, groups, by_model)
        progress.add(batches)
        watch.add(batches[0])
    _finish(output, rows, progress, scorers)


def score_regions(
    choice: ModelChoice, text: Text, output: Output, regions: Sequence[str], settings: ScoreOptions
) -> None:
    if not text.is_stream or text.fields or not all(regions):
        raise OptionError(
            "--regions names the fields of records from --file or stdin, as in --regions A,B,C; "
            "it takes no TEXT and no --field."
        )
    stream = text.stream(regions)
    names, predictors = _predictors(choice, text)
    each = ("bits", "entropy", "rank") if settings.entropy else ("bits",)
    rows = _rows_by_field(names, stream, each, "unknown")
    scorers = [GroupScorer(predictor, settings) for predictor in predictors]
    progress = _progress(names)
    for batch in stream:
        groups = regions_of(batch, batch.records or ())
        scored = [scorer.score_regions(groups, stream.fields) for scorer in scorers]
        by_model = [[score.records()[0] for score in scores] for scores, _ in scored]
        _show_by_field(output, rows, stream, batch, by_model, "bits")
        progress.add([texts for _, texts in scored])
    _finish(output, rows, progress, scorers)


def score_fields(choice: ModelChoice, text: Text, output: Output, settings: ScoreOptions) -> None:
    stream = text.stream()
    names, predictors = _predictors(choice, text)
    rows = _rows_by_field(names, stream, _LINE_FIGURES)
    scorers = [Scorer(predictor, settings) for predictor in predictors]
    progress = _progress(names)
    for batch in stream:
        # Record by record, so that fields which begin alike are scored together.
        texts, shown = (
            [each for record in zip(*by_field, strict=True) for each in record]
            for by_field in (batch.by_field, batch.shown_by_field)
        )
        scored = [replace(scorer.score(texts), lines=shown) for scorer in scorers]
        by_model = [list(_by_record(scores, stream.fields)) for scores in scored]
        _show_by_field(output, rows, stream, batch, by_model, "log10")
        progress.add(scored)
    _finish(output, rows, progress, scorers)


def _by_record(batch: ScoreBatch, fields: Sequence[str]) -> Iterator[Record]:
    for scores in zip(*[iter(batch)] * len(fields), strict=True):
        yield {
            f"{field}_{name}": getattr(score, name)
            for field, score in zip(fields, scores, strict=True)
            for name in (*_LINE_FIGURES, "text")
        }


def _predictors(choice: ModelChoice, text: Text) -> tuple[list[str], list[Predictor]]:
    models = choice.all()
    warn_if_not_comparable(models)
    return [model.name for model in models], [model.predictor(**text.reading) for model in models]


def _progress(names: list[str]) -> ScoringProgress:
    return ScoringProgress(names, show_progress=not sys.stdout.isatty())


def _rows_by_field(names: list[str], stream: Stream, each: Sequence[str], *in_all: str) -> RecordRows:
    if len(set(stream.fields)) < len(stream.fields):
        raise OptionError("A field is named twice; name each once.")
    figures = [f"{field}_{name}" for field in stream.fields for name in each]
    return RecordRows(
        names, stream.columns, [*figures, *in_all], [f"{field}_text" for field in stream.fields]
    )


def _show_groups(
    output: Output, rows: RecordRows, groups: list[list[Member]], by_model: Sequence[list[RecordScore]]
) -> None:
    figures = [[score.records()[0] for score in scores] for scores in by_model]
    output.show(
        rows.sheet([score.record for score in by_model[0]], figures),
        lambda screen: terminal.records.show_groups(screen, groups, rows.models, by_model),
    )


def _show_by_field(
    output: Output, rows: RecordRows, stream: Stream, batch: Batch, by_model: list[list[Record]], figure: str
) -> None:
    records = batch.records or []
    output.show(
        rows.sheet(records, by_model),
        lambda screen: terminal.records.show_fields(
            screen, list(map(stream.named, records)), stream.fields, figure, rows.models, by_model
        ),
    )


def _finish(
    output: Output, rows: RecordRows, progress: ScoringProgress, scorers: Sequence[Scorer | GroupScorer]
) -> None:
    if output.format in ("tsv", "csv"):
        output.header(rows.columns)  # it is still due if there was no record
    progress.finish()
    for scorer in scorers:
        scorer.finish()
