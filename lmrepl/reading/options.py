"""How one file is read."""

from dataclasses import dataclass

from lmrepl.errors import OptionError, require_choice


@dataclass(frozen=True)
class ReadOptions:
    """Applied to each file that is read."""

    split: str = "auto"
    encoding: str | None = None
    field: str | None = None
    as_is: bool = False  # nothing is cleaned away, as in pretokenized text, where every mark is a token

    def __post_init__(self) -> None:
        require_choice("--split", self.split, ("auto", "lines", "prose", "paragraphs"))
        if not isinstance(self.field, str | None):
            raise OptionError(f"--field takes the name of a field, not {self.field!r}.")
        if self.encoding is not None:
            try:
                b"text".decode(self.encoding, "replace")
            except (LookupError, TypeError, ValueError):
                raise OptionError(
                    f"--encoding {self.encoding!r} is not a text encoding; "
                    "try one such as utf-8, cp1251, big5 or shift_jis."
                ) from None
