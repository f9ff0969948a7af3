"""Samples, coloured by probability, and shown as they grow."""

import time

from rich.live import Live
from rich.text import Text

from lmrepl.results.prediction import Sample
from lmrepl.tokens.marks import is_finished
from lmrepl.views import style
from lmrepl.views.screen import Screen, faint, join, text

# Most models outrun the eye, so the first words are paced.
_PACE_SECONDS, _PACED_WORDS = 0.02, 75
_LONGEST_ITEM = 30  # characters


def _coloured(sample: Sample) -> Text:
    line = Text("\n").join(map(text, sample.text.split("\n")))
    for word in sample.words:
        line.stylize(style.prob_colour(10**word.log10), word.start, word.end)
    return _with_copies_marked(line, sample)


def _with_copies_marked(line: Text, sample: Sample, offset: int = 0) -> Text:
    """`line` is the part of the sample's text that begins at `offset`."""
    parts, done = [], 0
    for start, end in sample.copied or ():
        start, end = max(start - offset, 0), min(end - offset, len(line))
        if start < end:
            line.stylize("underline", start, end)
            parts += [line[done:start], faint("{"), line[start:end], faint("}")]
            done = end
    return join([*parts, line[done:]])


def show_sample(screen: Screen, sample: Sample) -> None:
    screen.line(_coloured(sample))
    screen.line(faint(f"seed {sample.seed} · log10 {sample.log10:.2f}{_copy_note(sample)}"), indent=2)


def show_writing(screen: Screen, sample: Sample) -> None:
    """Without colour, since it is for reading and pasting."""
    offset = 0
    for line in sample.lines:
        screen.line(_with_copies_marked(text(line), sample, offset))
        offset += len(line) + 1
    is_an_item = len(sample.text) < _LONGEST_ITEM and not is_finished(sample.text)  # such as a name in a list
    if sample.copied or not is_an_item:
        screen.line(faint(f"seed {sample.seed}{_copy_note(sample)}"), indent=2)


def _copy_note(sample: Sample) -> str:
    return " · {…} is copied from the corpus" if sample.copied else ""


def show_legend(screen: Screen) -> None:
    if screen.has_colour:
        bands = style.PROB_BANDS
        screen.line(faint("P: "), faint(" · ").join(text(n, style.prob_colour(p)) for n, p in bands.items()))


class Growing:
    """Shows one text word by word, and clears it when it is done."""

    def __init__(self, screen: Screen, coloured: bool) -> None:
        self._screen, self._coloured = screen, coloured
        self._live: Live | None = None
        self._shown, self._drawn_at = 0, 0.0
        self.latest: Sample | None = None

    def show(self, sample: Sample) -> None:
        self.latest, self._shown = sample, self._shown + 1
        if (wait := self._drawn_at + _PACE_SECONDS - time.monotonic()) > 0:
            if self._shown > _PACED_WORDS:
                return
            time.sleep(wait)
        if self._live is None:
            # Through Live, each clearing of the status line would become an empty line.
            self._live = Live(
                console=self._screen.console, auto_refresh=False, transient=True, redirect_stderr=False
            )
            self._live.start()
        console = self._screen.console
        whole = _coloured(sample) if self._coloured else Text("\n").join(map(text, sample.text.split("\n")))
        # Only what is on the screen can be cleared again, so a long text shows its end.
        lines = whole.wrap(console, self._screen.width - 2)[-max(console.height - 2, 1) :]
        self._live.update(self._screen.padded(Text("\n").join(lines)), refresh=True)
        self._drawn_at = time.monotonic()

    def clear(self) -> None:
        self.latest = None
        if self._live:
            self._live.stop()
            self._live = None
