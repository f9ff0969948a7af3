"""How numbers and bars look. The colours are mid-tones, which show on light and on dark."""

import math
from collections.abc import Mapping

ACCENT = "#0087d7"
GOOD = "#00875f"
MIDDLING = "#af8700"
POOR = "#d75f00"
BAD = "#d70000"
FAINT = "#808080"
INK, RULE = "#1a1a1a", "#c8c8c8"  # of text on a white page, and of its thin lines

HOTTEST_BITS = 16  # of surprisal, in a heat map
FULL_BAR_BITS = 20  # of surprisal, in a bar
ATTENTION_CAUTION = "Attention is not influence: a token can be looked at and change nothing."
PROB_BANDS = {"over 20%": 0.2, "over 5%": 0.05, "over 0.5%": 0.005, "rarer": 0.0}  # one for each colour

_EIGHTHS = " ▏▎▍▌▋▊▉"
_HEAT = ("#d7ffd7", "#ffffd7", "#ffd787", "#ffaf5f", "#ff8787")


def prob_colour(prob: float) -> str:
    return GOOD if prob >= 0.2 else ACCENT if prob >= 0.05 else MIDDLING if prob >= 0.005 else POOR


def heat_colour(share: float) -> str:
    """A background for black text; `share` is from 0 (cool) to 1."""
    return _HEAT[min(int(max(min(share, 1), 0) * len(_HEAT)), len(_HEAT) - 1)]


def heat_look(share: float) -> str:
    return f"#000000 on {heat_colour(share)}"


def bar(share: float, width: int, ascii_only: bool) -> str:
    """Anything above zero shows."""
    if not share > 0:
        return ""
    if ascii_only:
        return "#" * max(round(min(share, 1) * width), 1)
    full, eighths = divmod(max(round(min(share, 1) * width * 8), 1), 8)
    return "█" * full + _EIGHTHS[eighths].strip()


def percent(prob: float) -> str:
    if prob >= 0.001 or prob == 0:
        return f"{prob:.1%}"
    return f"{prob:.3%}" if prob >= 1e-5 else "<0.001%"


def probability(log10: float) -> str:
    """Two or three digits of a probability, even one too small for a float."""
    if log10 == -math.inf:
        return "0"
    if log10 > -4:
        return f"{10**log10:.3g}" if log10 > -1 else f"{10**log10:.2g}"
    mantissa, exponent = f"{10 ** (log10 % 1):.1e}".split("e")
    return f"{mantissa}e{math.floor(log10) + int(exponent)}"


def figure(value: float) -> str:
    """A perplexity or the like."""
    return f"{value:,.2f}" if value < 1000 else f"{value:,.0f}" if value < 1e7 else f"{value:.2g}"


def setting(value: object) -> str:
    """An option's value, as short as it can be."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else str(value)


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def token_noun(unit: str) -> str:
    """What a token is called under this --unit."""
    return {"char": "character", "bpe": "subword"}.get(unit, "word")


def tokens(count: int, unit: str) -> str:
    return plural(count, token_noun(unit))


def corpus_size(count: int, unit: str) -> str:
    """A corpus has words or characters; only a model cuts words into subwords."""
    return tokens(count, "char" if unit == "char" else "word")


def settings(values: Mapping[str, object], most: int | None = None) -> str:
    """As the flags that set them, without the dashes. Those that are off are left out."""

    def shown(value: object) -> str:
        if isinstance(value, list | tuple):
            return "/".join(map(shown, value))
        return f"{value:.3g}" if isinstance(value, float) else str(value)

    named = [(name.replace("_", "-"), v) for name, v in values.items() if v is not None and v is not False]
    return ", ".join(name if value is True else f"{name} {shown(value)}" for name, value in named[:most])


def marked(word: str, unknown: bool) -> str:
    return f"{word}?" if unknown else word


def attention_source(layer: int | None, head: int | None) -> str:
    if layer and head:
        return f"layer {layer}, head {head}"
    if layer or head:
        return f"layer {layer}, the mean of its heads" if layer else f"head {head}, the mean of the layers"
    return "the mean of all layers and heads"
