"""Plain SVG shapes and text, which slide programs can open. Lengths are in pixels, and y runs down.

Text takes the colour of its surroundings, and every other colour is a mid-tone or translucent, so a drawing
can be read in a dark notebook too.
"""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from lmrepl.views import style
from lmrepl.views.markup import Markup, element

FONT = "Arial, Helvetica, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
FONT_SIZE, LINE = 16, 26  # a line's height
WIDTH = 760  # at which text and heat maps wrap

_BASELINE = 5.5  # below the middle of a line
_HEAT, _STRONGEST_TINT = "#ff6e00", 0.7
# Widths as shares of the font's size. The viewer chooses the font, so they are a little more than Arial's.
_LETTER_WIDTHS = (
    dict.fromkeys(" !'(),-./:;I[]fijlrt|·", 0.33)
    | dict.fromkeys("ABCDEFGHKNOPQRSUVXYZw&", 0.76)
    | dict.fromkeys("MWm%@…—", 0.95)
)
_USUAL_WIDTH, _WIDE_WIDTH, _BOLD = 0.58, 1.0, 1.07

Point = tuple[float, float]


def runs(content: Text) -> Iterator[tuple[str, Style]]:
    """The stretches of a text that have one look."""
    edges = {0, len(content), *(edge for span in content.spans for edge in span[:2])}
    for part in content.divide(sorted(edges)[1:-1]):
        looks = (content.style, *(span.style for span in part.spans if span.start < span.end))
        if part.plain:
            yield part.plain, Style.combine(Style.parse(str(look)) for look in looks)


def css(look: Style, paint: str) -> str:
    """`paint` is the property that colours text: "color" in HTML, and "fill" in SVG."""
    colour = look.color.name if look.color else None
    rules = {
        "font-weight:bold": look.bold,
        "text-decoration:underline": look.underline,
        f"{paint}-opacity:0.68".removeprefix("color-"): colour == style.FAINT,
        f"{paint}:{colour}": colour not in (None, style.FAINT),
    }
    return ";".join(rule for rule, applies in rules.items() if applies)


def width_of(content: Text) -> float:
    def of_letter(letter: str) -> float:
        return _WIDE_WIDTH if cell_len(letter) > 1 else _LETTER_WIDTHS.get(letter, _USUAL_WIDTH)

    shares = (sum(map(of_letter, part)) * (_BOLD if look.bold else 1) for part, look in runs(content))
    return FONT_SIZE * sum(shares)


class Drawing:
    """It grows to the right and downwards, to hold what is added."""

    def __init__(self) -> None:
        self._shapes: list[Markup] = []
        self.width = self.height = 0.0

    def text(self, content: Text, x: float, y: float, anchor: str = "start", slanted: bool = False) -> None:
        """`y` is the middle of the line. `anchor` says what is at `x`: its "start", "middle" or "end"."""
        if not content.plain.strip():
            return
        spans = (element("tspan", part, style=css(look, "fill")) for part, look in runs(content))
        turn = f"rotate(-45 {x:.0f} {y:.0f})" if slanted else ""
        shape = element("text", *spans, x=x, y=y + _BASELINE, text_anchor=anchor, transform=turn)
        share_beyond = 0.75 if slanted else {"start": 1, "middle": 0.5, "end": 0}[anchor]
        self._add(Markup(shape.replace("<text ", '<text xml:space="preserve" ', 1)), x, y + LINE / 2)
        self.width = max(self.width, x + share_beyond * width_of(content))

    def box(self, x: float, y: float, width: float, height: float, colour: str, opacity: float = 1) -> None:
        shape = element("rect", x=x, y=y, width=width, height=height, rx=2, fill=colour, fill_opacity=opacity)
        self._add(shape, x + width, y + height)

    def tint(self, x: float, y: float, width: float, height: float, share: float) -> None:
        """A cell of a heat map; `share` is from 0 (cool) to 1."""
        self.box(x, y, width, height, _HEAT, _STRONGEST_TINT * max(min(share, 1), 0))

    def dot(self, x: float, y: float, radius: float, colour: str, hollow: bool = False) -> None:
        fill = "none" if hollow else colour
        shape = element("circle", cx=x, cy=y, r=radius, fill=fill, stroke=colour, stroke_width=1.5)
        self._add(shape, x + radius, y + radius)

    def line(self, points: Sequence[Point], colour: str, width: float = 1, dashed: bool = False) -> None:
        listed = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        look = {"stroke": colour, "stroke_width": width, "stroke_dasharray": "6 5" if dashed else ""}
        xs, ys = zip(*points, strict=True)
        self._add(element("polyline", points=listed, fill="none", **look), max(xs), max(ys))

    def place(self, other: "Drawing", x: float, y: float) -> None:
        group = element("g", *other._shapes, transform=f"translate({x:.1f} {y:.1f})")
        self._add(group, x + other.width, y + other.height)

    def svg(self, margin: int = 0, paper: str | None = None) -> Markup:
        """With a colour of `paper` it is a file of its own, in dark ink. Without, it is a part of a page."""
        width, height = round(self.width) + 2 * margin + 2, round(self.height) + 2 * margin + 2
        sheet = element("rect", x=-margin, y=-margin, width=width, height=height, fill=paper)
        return element(
            "svg",
            *([sheet] if paper else []),
            *self._shapes,
            xmlns="http://www.w3.org/2000/svg",
            viewBox=f"{-margin} {-margin} {width} {height}",
            width=width,
            height=height,
            font_family=FONT,
            font_size=FONT_SIZE,
            fill=style.INK if paper else "currentColor",
            style="" if paper else "display:block;max-width:100%;height:auto",
        )

    def _add(self, shape: Markup, right: float, bottom: float) -> None:
        self._shapes.append(shape)
        self.width, self.height = max(self.width, right), max(self.height, bottom)
