"""How a model cuts text into tokens."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from lmrepl.errors import NewerModelError, OptionError, require_choice
from lmrepl.tokens.languages import ENGLISH_2, RULES
from lmrepl.tokens.rules import VERSION_1, Rules

# Raised whenever the same line would give other tokens.
TOKENIZER_VERSION = 3

UNITS = ("word", "char", "bpe")
CONTEXTS = ("sentence", "document")
SPLITS = ("lines", "prose", "paragraphs")
# What a text is made of, and so what `write` gives: paragraphs, stanzas, or items that stand alone.
GENRES = ("prose", "verse", "list")


class RuleSet(NamedTuple):
    """Which rules cut a text. They are found from a corpus, and its model keeps them."""

    language: str = "english"  # a name in RULES
    version: int = TOKENIZER_VERSION
    names: tuple[str, ...] = ()  # Chinese names that stay whole


@dataclass(frozen=True)
class TextOptions:
    """Stored in a model, and applied to its queries."""

    unit: str = "word"
    keep_case: bool = False
    pretokenized: bool = False  # keeps case too, whatever keep_case says
    split: str = "lines"  # how the training text was cut; only "prose" cuts a query into sentences
    rules: RuleSet = RuleSet()  # noqa: RUF009 (a tuple)
    keep_lines: bool = False
    context: str = "sentence"

    def __post_init__(self) -> None:
        require_choice("--unit", self.unit, UNITS)
        require_choice("--split", self.split, SPLITS)
        require_choice("The tokeniser", self.rules.language, tuple(RULES))
        require_choice("--context", self.context, CONTEXTS)
        for flag, value in (
            ("--keep-case", self.keep_case),
            ("--pretokenized", self.pretokenized),
            ("--keep-lines", self.keep_lines),
        ):
            if not isinstance(value, bool):
                raise OptionError(f"{flag} is true or false, not {value!r}.")

    def pack(self) -> dict[str, Any]:
        """As JSON."""
        language, version, names = self.rules
        return {"options": asdict(self) | {"rules": language}, "tokenizer": version, "names": list(names)}

    @classmethod
    def unpack(cls, spec: Mapping[str, Any]) -> Self:
        """The inverse of `pack`. Raises KeyError or TypeError if a part is missing."""
        if (version := spec["tokenizer"]) > TOKENIZER_VERSION:
            raise NewerModelError("it has a newer tokeniser")
        language = spec["options"]["rules"] if version > 1 else "english"
        rules = RuleSet(language, version, tuple(map(str, spec.get("names", ()))))
        return cls(**{**spec["options"], "rules": rules})

    @cached_property
    def language(self) -> Rules:
        name, version, names = self.rules
        rules = RULES[name]
        if name == "english" and version < 3:
            # Version 2 added only whole tokens to English, which mean nothing to a model of characters.
            rules = VERSION_1 if version == 1 or self.unit == "char" else ENGLISH_2
        elif name == "english" and self.unit == "char":
            rules = rules._replace(own_tokens=VERSION_1.own_tokens)
        return rules._replace(names=names)

    @property
    def folds_case(self) -> bool:
        return not (self.keep_case or self.pretokenized or self.unit == "bpe")

    @property
    def verbatim(self) -> bool:
        """Whether every character is a token, white space included."""
        return self.keep_lines and self.unit == "char"

    @property
    def keeps_indentation(self) -> bool:
        """Whether the white space that begins a line is spelt in pieces."""
        return self.keep_lines and self.unit == "bpe" and self.rules.version >= 3

    @property
    def spaced_tokens(self) -> bool:
        """Whether the tokens are simply what stands between spaces."""
        return self.pretokenized and self.unit == "word"
