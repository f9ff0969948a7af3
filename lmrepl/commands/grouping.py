"""score --group."""

import sys
from collections.abc import Sequence

from lmrepl.api.records import stream_members
from lmrepl.commands.models import ModelChoice, warn_if_not_comparable
from lmrepl.commands.text import Text
from lmrepl.errors import OptionError
from lmrepl.reading.groups import whole_groups
from lmrepl.tasks.groups import GroupScorer, SingleWordWatch
from lmrepl.tasks.score import ScoreOptions
from lmrepl.views.output import Output
from lmrepl.views.piped.records import RecordRows
from lmrepl.views.progress import ScoringProgress


def score_groups(
    choice: ModelChoice, text: Text, output: Output, group: Sequence[str], settings: ScoreOptions
) -> None:
    stream = text.stream()
    if not stream.fields:
        raise OptionError("--group needs records, from --file or stdin, and --field to name their text.")
    models = choice.all()
    warn_if_not_comparable(models)
    names = [model.name for model in models]
    rows = RecordRows(output, names, settings.entropy, stream.columns)
    scorers = [GroupScorer(model.predictor(**text.reading), settings) for model in models]
    progress = ScoringProgress(names, show_progress=not sys.stdout.isatty())
    watch, first = SingleWordWatch(is_grouped=True), 1
    for groups in whole_groups(stream_members(stream, group, by_name=False)):
        by_model, batches = zip(*(scorer.score(groups) for scorer in scorers), strict=True)
        if output.is_table:
            from lmrepl.views.terminal.records import show_groups

            show_groups(output.screen, groups, names, by_model)
        else:
            rows.write(first, by_model)
        first += len(by_model[0])
        progress.add(batches)
        watch.add(batches[0])
    if first == 1 and output.format in ("tsv", "csv"):
        output.header(rows.columns)
    progress.finish()
    for scorer in scorers:
        scorer.finish()
