"""The fields of each result in JSON, and its columns in TSV and CSV. These names are public."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from lmrepl.views.output import Sheet
from lmrepl.views.safe import with_visible_breaks

if TYPE_CHECKING:
    from lmrepl.results.explanation import Explanation
    from lmrepl.results.facts import CorpusInfo, ModelInfo, Neighbour
    from lmrepl.results.prediction import Completion, Prediction, Sample
    from lmrepl.results.scores import Evaluation, FilterReport


def of_objects(objects: Sequence[dict[str, Any]], columns: Sequence[str] = ()) -> Sheet:
    """Flat objects, a row each. A list of words becomes one cell."""
    columns = columns or list(objects[0])
    cells = ([each[column] for column in columns] for each in objects)
    rows = ([" ".join(cell) if isinstance(cell, tuple | list) else cell for cell in row] for row in cells)
    return Sheet(objects, columns, rows)


def predictions(by_model: Sequence[tuple[str, Prediction]], with_prefix: bool) -> Sheet:
    """A row names its model if there are several, and its prefix if prefixes come from a stream."""
    objects = (
        {
            "model": name,
            "prefix": result.prefix,
            "context": result.context,
            "next": [{"word": item.word, "prob": item.prob, "count": item.count} for item in result],
            "context_count": result.context_count,
            "entropy": result.entropy,
        }
        for name, result in by_model
    )
    rows = (
        {"model": name, "prefix": result.prefix, "word": with_visible_breaks(item.word), "prob": item.prob}
        for name, result in by_model
        for item in result
    )
    columns = ["prefix", "word", "prob"] if with_prefix else ["word", "prob"]
    if len(by_model) > 1:
        columns.insert(0, "model")
    return Sheet(objects, columns, ([row[column] for column in columns] for row in rows))


def completions(model: str, text: str, results: Sequence[Completion]) -> Sheet:
    listed = [asdict(each) for each in results]
    rows = ((each.log10, each.text) for each in results)
    return Sheet([{"model": model, "text": text, "completions": listed}], ("log10", "text"), rows)


def sample(model: str, result: Sample) -> Sheet:
    copied = None if result.copied is None else [{"start": start, "end": end} for start, end in result.copied]
    fields = {"model": model, "text": result.text, "new_tokens": result.new_tokens, "log10": result.log10}
    return of_objects([fields | {"seed": result.seed, "copied": copied}], ("seed", "log10", "text"))


def explanation(model: str, result: Explanation) -> Sheet:
    lists = {
        name: [asdict(item) for item in items]
        for name in ("steps", "influence", "stages", "parts", "sources", "attention")
        if (items := getattr(result, name)) or (name == "influence" and result.stages)
    }
    fields = {name: getattr(result, name) for name in ("text", "word", "prob", "unknown", "context", "notes")}
    if matrix := result.attention_matrix:
        rows = ([token, *row] for token, row in zip(result.context, matrix, strict=True))
        return Sheet(
            [{"model": model, **fields, **lists, "attention_matrix": matrix}], ("word", *result.context), rows
        )
    detail = lists.get("steps") or lists.get("parts") or lists.get("influence")
    table = of_objects(detail) if detail else of_objects([], ("word", "bits"))
    return Sheet([{"model": model, **fields, **lists}], table.columns, table.rows)


def evaluations(by_model: Sequence[tuple[str, Evaluation]]) -> Sheet:
    records = [{"model": name} | asdict(result) for name, result in by_model]
    objects = [{field: value for field, value in each.items() if value is not None} for each in records]
    columns = [field for field in records[0] if any(field in each for each in objects)]
    table = of_objects(
        [each | {"incomparable": ", ".join(each["incomparable"])} for each in records], columns
    )
    return Sheet(objects, table.columns, table.rows)


def filter_report(model: str, report: FilterReport) -> Sheet:
    rows: list[list[object]] = [
        ["bin", each.perplexity, each.share, each.lines, None, None] for each in report.histogram
    ]
    rows += (["quantile", q.perplexity, q.share, None, q.line, q.text] for q in report.quantiles)
    columns = ("kind", "perplexity", "share", "lines", "line", "text")
    return Sheet([{"model": model} | asdict(report)], columns, rows)


def neighbours(model: str, word: str, results: Sequence[Neighbour]) -> Sheet:
    table = of_objects([asdict(each) for each in results], ("word", "cosine"))
    return Sheet([{"model": model, "word": word, "similar": table.objects}], table.columns, table.rows)


def model_info(model: str, info: ModelInfo) -> Sheet:
    fields = {"model": model} | asdict(info)
    rows = _scalars(fields)
    rows += [
        (name, ",".join(map(str, value)) if isinstance(value, list) else value)
        for name, value in (info.settings | info.text_options).items()
    ]
    rows += [(block.name, " x ".join(map(str, block.shape))) for block in info.blocks]
    for epoch in info.history:
        rows.append((f"epoch {epoch.epoch} training perplexity", epoch.training_perplexity))
        rows.append((f"epoch {epoch.epoch} validation perplexity", epoch.valid_perplexity))
    return Sheet([fields], ("field", "value"), rows + [("note", note) for note in info.notes])


def corpus_info(info: CorpusInfo) -> Sheet:
    fields = asdict(info)
    rows = _scalars(fields)
    rows += [(f"{each.order}-grams seen once", each.seen_once) for each in info.orders]
    rows += [("note", note) for note in info.notes]
    return Sheet([fields], ("field", "value"), rows + [("example", each) for each in info.examples])


def _scalars(fields: dict[str, Any]) -> list[tuple[str, object]]:
    return [(name, value) for name, value in fields.items() if isinstance(value, str | int)]
