"""Changes to a written text that keep its words' places true."""

from collections.abc import Sequence
from dataclasses import replace

from lmrepl.results.prediction import Sample, SampleWord
from lmrepl.tasks.names import Edit, edited


def with_edits(sample: Sample, edits: Sequence[Edit]) -> Sample:
    def moved(start: int, end: int) -> tuple[int, int]:
        """A span that reaches into an edit takes in all of its new text."""
        start = next((edit.start for edit in edits if edit.start < start < edit.end), start)
        end = next((edit.end for edit in edits if edit.start < end < edit.end), end)
        growth = [(edit.end, len(edit.text) - (edit.end - edit.start)) for edit in edits]
        return start + sum(n for at, n in growth if at <= start), end + sum(
            n for at, n in growth if at <= end
        )

    return replace(
        sample,
        text=edited(sample.text, edits),
        words=tuple(SampleWord(*moved(word.start, word.end), word.log10) for word in sample.words),
        copied=sample.copied and tuple(moved(*span) for span in sample.copied),
    )


def continued(first: Sample, second: Sample) -> Sample:
    """`second` has all the text of `first` as its prefix."""
    return replace(
        first,
        text=second.text,
        new_tokens=first.new_tokens + second.new_tokens,
        log10=first.log10 + second.log10,
        words=first.words + second.words,
        copied=(second.copied and (first.copied or ()) + second.copied) or first.copied or second.copied,
    )
