"""How a model cuts text into tokens."""

from dataclasses import dataclass

from lmrepl.errors import OptionError, require_choice
from lmrepl.tokens.languages import RULES
from lmrepl.tokens.rules import VERSION_1, Rules

# Raised whenever the same line would give other tokens.
TOKENIZER_VERSION = 2

UNITS = ("word", "char", "bpe")
CONTEXTS = ("sentence", "document")
SPLITS = ("lines", "prose", "paragraphs")
# What a text is made of, and so what `write` gives: paragraphs, stanzas, or items that stand alone.
GENRES = ("prose", "verse", "list")


@dataclass(frozen=True)
class TextOptions:
    """Stored in a model, and applied to its queries."""

    unit: str = "word"
    keep_case: bool = False
    pretokenized: bool = False  # keeps case too, whatever keep_case says
    split: str = "lines"  # how the training text was cut; only "prose" cuts a query into sentences
    rules: str = "english"  # a name in RULES, found from the corpus
    keep_lines: bool = False
    context: str = "sentence"

    def __post_init__(self) -> None:
        require_choice("--unit", self.unit, UNITS)
        require_choice("--split", self.split, SPLITS)
        require_choice("The tokeniser", self.rules, tuple(RULES))
        require_choice("--context", self.context, CONTEXTS)
        for flag, value in (
            ("--keep-case", self.keep_case),
            ("--pretokenized", self.pretokenized),
            ("--keep-lines", self.keep_lines),
        ):
            if not isinstance(value, bool):
                raise OptionError(f"{flag} is true or false, not {value!r}.")

    @property
    def language(self) -> Rules:
        # Plain English adds only whole tokens to version 1, which mean nothing to a model of characters.
        return VERSION_1 if (self.rules, self.unit) == ("english", "char") else RULES[self.rules]

    @property
    def folds_case(self) -> bool:
        return not (self.keep_case or self.pretokenized or self.unit == "bpe")

    @property
    def verbatim(self) -> bool:
        """Whether every character is a token, white space included."""
        return self.keep_lines and self.unit == "char"

    @property
    def spaced_tokens(self) -> bool:
        """Whether the tokens are simply what stands between spaces."""
        return self.pretokenized and self.unit == "word"
