"""What is drawn under the prompt: the candidates with their bars, and the status bar."""

from collections.abc import Sequence

from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.utils import get_cwidth

from lmrepl.commands.workspace import Workspace
from lmrepl.repl.completion import Choice
from lmrepl.views import style
from lmrepl.views.safe import printable

ROWS = 5
_FAINT = f"fg:{style.FAINT}"


def draw_choices(
    choices: Sequence[Choice], taken: int | None, width: int, ascii_only: bool
) -> StyleAndTextTuples:
    if not choices or choices[0].prob is None:
        return _draw_names(choices, taken, width)
    labels = [printable(each.label + each.ending) for each in choices]
    label_width = min(max(10, *map(get_cwidth, labels)), width - 20)
    bar_width = min(width - label_width - 14, 20)
    drawn: StyleAndTextTuples = []
    for index, choice in enumerate(choices):
        prob, label = choice.prob or 0.0, fit(labels[index], label_width)
        own = len(choice.label) if choice.ending else len(label)
        look = "reverse" if index == taken else ""
        drawn += [
            ("", "  > " if index == taken else "    "),
            (look, label[:own]),
            (f"{look} {_FAINT}", label[own:]),
            (_FAINT, f" {style.percent(prob):>7} "),
            (
                f"fg:{style.prob_colour(prob)}",
                style.bar(prob / choices[0].prob, bar_width, ascii_only) + "\n",
            ),
        ]
    return drawn


def _draw_names(choices: Sequence[Choice], taken: int | None, width: int) -> StyleAndTextTuples:
    """In columns, a page at a time."""
    cell = min(max((get_cwidth(printable(each.label)) for each in choices), default=0) + 1, width - 4)
    across = max((width - 2) // (cell + 1), 1)
    first = (taken or 0) // (across * ROWS) * across * ROWS
    drawn: StyleAndTextTuples = []
    for index, choice in enumerate(choices[first : first + across * ROWS], first):
        drawn += [
            ("", (" " if index % across == 0 else "") + (">" if index == taken else " ")),
            ("reverse" if index == taken else _FAINT, fit(choice.label, cell)),
            ("", "\n" if index % across == across - 1 else ""),
        ]
    return drawn


def describe(workspace: Workspace) -> tuple[str, str]:
    """The corpus and the model, as the status bar and the banner name them."""
    text, model = workspace.corpus and workspace.corpus.training, workspace.current
    return (
        f"corpus {text.name} ({style.corpus_size(text.words, text.options.unit)})" if text else "no corpus",
        f"model {model.name} ({model.title})" if model else "no model",
    )


def status_line(corpus: str, model: str, width: int) -> str:
    """As much as fits, the names last to go."""
    short_corpus, short_model = corpus.rpartition(" (")[0] or corpus, model.partition(" (")[0]
    lines = (f" {corpus} · {model} · :help", f" {corpus} · {model}", f" {short_corpus} · {model}")
    fitting = (line for line in lines if get_cwidth(line) < width)
    return fit(next(fitting, f" {short_corpus} · {short_model}"), width - 1)


def fit(text: str, width: int) -> str:
    """Exactly `width` cells."""
    text = printable(text)
    if get_cwidth(text) > width:
        text = text[: max(width, 0)]
        while text and get_cwidth(text) >= width:
            text = text[:-1]
        text += "…"
    return text + " " * (width - get_cwidth(text))
