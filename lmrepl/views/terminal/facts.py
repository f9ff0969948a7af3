"""What a model or a corpus is."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import partial
from itertools import zip_longest

from lmrepl.results.facts import CorpusInfo, ModelInfo
from lmrepl.results.training import Block, Epoch
from lmrepl.views import style
from lmrepl.views.pictures.chart import Chart, Curve
from lmrepl.views.screen import Bar, Cell, Column, Screen, faint, text

_ROOM_FOR_DESCRIPTIONS = 64


class _Brevity(IntEnum):
    """How much of a model's description is left out. Each level leaves out what those before it do."""

    NOTHING = 0
    NOTES = 1
    SHAPES = 2


def show_fields(screen: Screen, fields: Mapping[str, str]) -> None:
    screen.table([Column(kind="label"), Column(kind="wrap")], [[faint(k), v] for k, v in fields.items() if v])


def show_model(screen: Screen, name: str, info: ModelInfo) -> None:
    """On a terminal that is too short for it all, the notes go first, and then the matrices are summed up."""
    for brevity in _Brevity:
        if screen.fits(partial(_show_model, name=name, info=info, brevity=brevity)):
            break
    _show_model(screen, name, info, brevity)


def _show_model(screen: Screen, name: str, info: ModelInfo, brevity: _Brevity) -> None:
    screen.line(text(name, f"bold {style.ACCENT}"), f"  {info.title}")
    unit = str(info.text_options["unit"])
    show_fields(
        screen,
        {
            "corpus": f"{info.corpus} ({style.tokens(info.corpus_words or 0, unit)})" if info.corpus else "",
            "keeps": "the corpus's text, in its file" if info.keeps_text else "",
            "vocabulary": _vocabulary(info, unit),
            "parameters": f"{info.parameters:,}",
            "stored": _blocks_in_brief(info.blocks) if brevity >= _Brevity.SHAPES else "",
            "trained": _history_in_brief(info.history),
            "settings": style.settings(info.settings),
            "text": style.settings(
                {name: value for name, value in info.text_options.items() if value != "sentence"}
            ),
        },
    )
    if brevity < _Brevity.SHAPES:
        if brevity < _Brevity.NOTES:
            screen.blank()
        _show_blocks(screen, info.blocks, with_roles=brevity < _Brevity.NOTES)
    if brevity < _Brevity.NOTES:
        for note in info.notes:
            screen.line(faint(note))
    if len(info.history) > 1:
        if brevity < _Brevity.NOTES:
            screen.blank()
        screen.picture(_learning_curves(info.history, is_low=brevity > _Brevity.NOTHING))


def _vocabulary(info: ModelInfo, unit: str) -> str:
    size = info.vocabulary
    predicted = f"{size:,} subwords" if unit == "bpe" else f"{size:,}, with </s> and <unk>"
    is_stored = any(size + 1 in block.shape for block in info.blocks)
    return predicted + (f"; {size + 1:,} with <s>, which is only read" if is_stored else "")


def _show_blocks(screen: Screen, blocks: Sequence[Block], with_roles: bool) -> None:
    rows: list[list[Cell]] = [
        [
            text(block.name, "bold"),
            _shape(block),
            f"{block.parameters:,}",
            faint(block.role if with_roles else ""),
        ]
        for block in blocks
    ]
    screen.table(
        [Column("stored", "cut"), Column("shape"), Column("parameters"), Column("", "wrap", 1)], rows
    )


def _shape(block: Block) -> str:
    return " × ".join(f"{n:,}" for n in block.shape)


def _blocks_in_brief(blocks: Sequence[Block]) -> str:
    largest = sorted(blocks, key=lambda block: -block.parameters)
    named = [f"{block.name} {_shape(block)}" for block in largest[:3]]
    return ", ".join(named) + (f" and {len(blocks) - 3} smaller" if len(blocks) > 3 else "")


def _history_in_brief(history: Sequence[Epoch]) -> str:
    if not history:
        return ""
    facts = [style.plural(len(history), "epoch")]
    for epoch in [epoch for epoch in history if epoch.kept][-1:]:
        valid = (
            ""
            if epoch.valid_perplexity is None
            else f" (validation perplexity {style.figure(epoch.valid_perplexity)})"
        )
        facts.append(f"kept no. {epoch.epoch}{valid}")
    return ", ".join(facts)


def _learning_curves(history: Sequence[Epoch], is_low: bool) -> Chart:
    training = {epoch.epoch: epoch.training_perplexity for epoch in history}
    valid = {epoch.epoch: epoch.valid_perplexity for epoch in history if epoch.valid_perplexity}
    named = {"training": training, "validation": valid}
    curves = [Curve(name, list(points.items())) for name, points in named.items() if points]
    kept = next((epoch.epoch for epoch in history if epoch.kept), None)
    marked = None if kept is None else ("kept", kept, (training | valid)[kept])
    return Chart("epoch", "perplexity", curves, marked, lines=0 if is_low else None)


def show_corpus(screen: Screen, info: CorpusInfo) -> None:
    size = style.corpus_size(info.words, info.unit)
    screen.line(text(info.corpus, f"bold {style.ACCENT}"))
    show_fields(
        screen,
        {
            "size": f"{style.plural(info.sentences, 'sentence')}, {size}",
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
        heading = f"{order.order}-grams" if order.order > 1 else "commonest"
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
