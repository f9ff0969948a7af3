"""What a model or a corpus is."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from lmrepl.results.facts import CorpusInfo, ModelInfo
from lmrepl.results.training import Epoch
from lmrepl.views import style
from lmrepl.views.screen import Bar, Cell, Column, Screen, faint, text

_ROOM_FOR_DESCRIPTIONS = 64


def show_fields(screen: Screen, fields: Mapping[str, str]) -> None:
    screen.table([Column(kind="label"), Column(kind="wrap")], [[faint(k), v] for k, v in fields.items() if v])


def show_model(screen: Screen, name: str, info: ModelInfo) -> None:
    screen.line(text(name, f"bold {style.ACCENT}"), f"  {info.title}")
    show_fields(
        screen,
        {
            "corpus": f"{info.corpus} ({info.corpus_words:,} words)" if info.corpus else "",
            "keeps": "the corpus's text, in its file" if info.keeps_text else "",
            "vocabulary": f"{info.vocabulary:,} subwords"
            if info.text_options["unit"] == "bpe"
            else f"{info.vocabulary:,}, with </s> and <unk>",
            "parameters": f"{info.parameters:,}",
            "settings": _settings(info.settings),
            "text": _settings(
                {name: value for name, value in info.text_options.items() if value != "sentence"}
            ),
        },
    )
    screen.blank()
    blocks: list[list[Cell]] = [
        [text(b.name, "bold"), " × ".join(f"{n:,}" for n in b.shape), f"{b.parameters:,}", faint(b.role)]
        for b in info.blocks
    ]
    columns = [Column("stored", "cut"), Column("shape"), Column("parameters"), Column("", "wrap", 1)]
    screen.table(columns, blocks)
    for note in info.notes:
        screen.line(faint(note))
    if info.history:
        screen.blank()
        _show_history(screen, info.history)


def _settings(settings: Mapping[str, object]) -> str:
    def shown(value: object) -> str:
        if isinstance(value, list):
            return "/".join(map(shown, value))
        return f"{value:.3g}" if isinstance(value, float) else str(value)

    named = {name.replace("_", "-"): v for name, v in settings.items() if v is not None and v is not False}
    return ", ".join(name if value is True else f"{name} {shown(value)}" for name, value in named.items())


def _show_history(screen: Screen, history: Sequence[Epoch]) -> None:
    highest = max(epoch.loss for epoch in history) or 1
    rows: list[list[Cell]] = [
        [
            str(epoch.epoch),
            f"{epoch.loss:.3f}",
            Bar(epoch.loss / highest, style.ACCENT),
            "" if epoch.valid_perplexity is None else style.figure(epoch.valid_perplexity),
            "kept" if epoch.kept else "",
        ]
        for epoch in history
    ]
    columns = [Column("epoch"), Column("loss, nats"), Column("", "bar", 1), Column("valid ppl"), Column()]
    screen.table(columns, rows)


def show_corpus(screen: Screen, info: CorpusInfo) -> None:
    screen.line(text(info.corpus, f"bold {style.ACCENT}"))
    show_fields(
        screen,
        {
            "size": f"{style.plural(info.sentences, 'sentence')}, {style.plural(info.words, 'word')}",
            "vocabulary": f"{info.vocabulary:,}, with </s> and <unk>",
            "read as": "; ".join([f"{info.encoding}, split {info.split}", *info.notes]),
        },
    )
    screen.blank()
    screen.table(
        [Column("order"), Column("distinct"), Column("seen once"), Column("", "bar")],
        [
            [str(o.order), f"{o.distinct:,}", f"{o.seen_once:.1%}", Bar(o.seen_once, style.ACCENT)]
            for o in info.orders
        ],
    )
    screen.blank()
    shown = [order for order in info.orders[:3] if order.commonest]
    columns = []
    for order in shown:
        heading = f"{order.order}-grams" if order.order > 1 else "commonest words"
        columns.append(Column(heading, "cut", order.order - 1))
        columns += [Column(spare=order.order - 1)]
    rows: list[list[Cell]] = [
        [
            cell
            for each in row
            for cell in ((" ".join(each.ngram), faint(f"{each.count:,}")) if each else ("", ""))
        ]
        for row in zip_longest(*(order.commonest for order in shown))
    ]
    screen.table(columns, rows)


def show_listing(screen: Screen, rows: Sequence[Sequence[str]]) -> None:
    """Names, each with a short status and a description, which goes beneath it on a narrow screen."""
    if screen.width >= _ROOM_FOR_DESCRIPTIONS:
        cells: list[list[Cell]] = [[text(name, "bold"), faint(status), about] for name, status, about in rows]
        screen.table([Column(kind="wrap"), Column(kind="label"), Column(kind="wrap")], cells)
        return
    for name, status, about in rows:
        screen.line(text(name, "bold"), faint(f"  {status}"))
        screen.line(about, indent=2)
