""":tour. Every step runs real commands, in a workspace of its own."""

from collections.abc import Callable, Sequence

import click

from lmrepl.commands.workspace import Workspace
from lmrepl.views import style
from lmrepl.views.screen import Screen, faint, text

_CLOCK = "as the proctor started the clock, the students opened their"

# A title, what to look for, and the lines to run.
STEPS = (
    (
        "Next-word probabilities",
        "A language model gives every word a probability of coming next. This one has counted a small corpus "
        "about students. It sees only the words in brackets.",
        (":load students", ":next --top 4 the students"),
    ),
    (
        "The chain rule",
        "A sentence's probability is the product of its words', each given those before it. Bits measure "
        "surprise: one bit more is half as likely.",
        (":score the pupils closed their books.",),
    ),
    (
        "Counting",
        "The plainest model divides two counts: how often the word followed the context, by how often the "
        "context occurred.",
        (":train ngram --order 4 --smoothing mle", ":explain the students opened their books"),
    ),
    (
        "The zero count",
        "In this corpus pupils close and pack things, but never open them. Counting has nothing to divide.",
        (":next the pupils opened their",),
    ),
    (
        "Smoothing",
        "Kneser-Ney takes a little from every count and hands it to shorter contexts, so no word gets zero.",
        (":train ngram --order 4", ":explain the pupils opened their books"),
    ),
    (
        "The window model",
        "A network stores no counts. It turns each of the last four words into a vector, joins them, and "
        "computes the table, so it answers in any context.",
        (":train window", ":next --top 3 the pupils opened their"),
    ),
    (
        "Embeddings",
        "Words that are used alike end up with like vectors. That is how what it learnt about students "
        "carries over to pupils.",
        (":similar --top 4 pupils",),
    ),
    (
        "N-grams stored",
        "An n-gram model keeps every n-gram that it met, so it grows with the text.",
        (":info ngram4",),
    ),
    (
        "Weights stored",
        "A network keeps matrices of a fixed size, though W grows with the window.",
        (":info window4",),
    ),
    (
        "Why the window misses the proctor",
        "A proctor always means exams here. But the word is outside the window, so it adds no bits at all.",
        (f":explain {_CLOCK} exams",),
    ),
    (
        "The RNN remembers",
        "A recurrent network reads the whole sentence with one set of weights, carrying a state from word to "
        "word. See which word lights up.",
        (":train rnn", f":explain {_CLOCK} exams"),
    ),
    (
        "Side by side",
        "The corpus never has this very sentence. Only the model that sees the proctor expects exams.",
        (f":compare --top 3 {_CLOCK}",),
    ),
    (
        "The transformer",
        "An RNN must squeeze all that it has read into one state. A transformer keeps every word, and learns "
        "which to look back at. That is attention. In the next step, see where it looks.",
        (":train transformer",),
    ),
    (
        "Attention",
        "Nobody told it that the proctor matters.",
        (f":explain {_CLOCK} exams",),
    ),
    (
        "Memory",
        "Every model so far starts afresh at each sentence. Here is a trigram of a larger corpus, and "
        "the same with a cache of the words that the text has used.",
        (":load starter", ":mix -m ngram3 --cache"),
    ),
    (
        "The second fox",
        "With the cache, the fox and the doctor cost fewer bits the second time.",
        (":score -m ngram3 -m cached The doctor saw a fox. Then the fox saw the doctor.",),
    ),
    (
        "Writing",
        "To write, draw a word from the table, add it, and ask again. Exact draws soon take a wild turn. "
        ":write drafts many sentences from phrases that the corpus has, and keeps the best.",
        (":sample -m ngram3 --exact --seed 2", ":write -m ngram3 --seed 2 --sentences 3"),
    ),
)
_GPT2_QUESTION = "  Finish with GPT-2? The first time, it is a download of about 550 MB."
_GPT2 = (
    "GPT-2",
    "The same kind of transformer, with 124 million weights, trained on web pages. It has never read our "
    "students, and still does just one thing: it gives the next token a probability.",
    (":open hf:gpt2", f":next --top 5 {_CLOCK}", f":sample --exact --min-p 0.05 --seed 1 {_CLOCK}"),
)


def give_tour(run: Callable[[Workspace, str], int], interactive: bool) -> None:
    screen, workspace = Screen(), Workspace(in_repl=True, settings={"format": "table"})

    def take_step(place: str, title: str, point: str, lines: Sequence[str]) -> None:
        screen.blank()
        screen.line(faint(f"{place}  "), text(title, f"bold {style.ACCENT}"))
        screen.line(point)
        for line in lines:
            screen.blank()
            screen.line(faint("> "), text(line, "bold"))
            if status := run(workspace, line):
                raise click.exceptions.Exit(status)

    for number, step in enumerate(STEPS, 1):
        take_step(f"{number}/{len(STEPS)}", *step)
        if interactive and number < len(STEPS) and not _go_on(screen):
            break
    else:
        if interactive and click.confirm(f"\n{_GPT2_QUESTION}"):
            take_step("Last", *_GPT2)
    screen.blank()
    load = text(":load", "bold")
    screen.line("That was the tour; your own models are as you left them. Try ", load, " on a book.")


def _go_on(screen: Screen) -> bool:
    from prompt_toolkit.application import Application
    from prompt_toolkit.key_binding import KeyBindings
    from prompt_toolkit.layout import FormattedTextControl, Layout, Window

    screen.blank()
    keys = KeyBindings()
    for key in ("<any>", "enter", "c-j", "tab", "right", "down"):
        keys.add(key)(lambda event: event.app.exit(result=True))
    for key in ("q", "Q", "escape", "c-c", "c-d"):
        keys.add(key)(lambda event: event.app.exit(result=False))
    question = "  Press a key to go on, or q to stop."
    window = Window(FormattedTextControl([(style.FAINT, question)], show_cursor=False), height=1)
    return bool(Application(Layout(window), key_bindings=keys, erase_when_done=True).run())
