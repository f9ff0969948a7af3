"""What a person may ask of a text's form, beside its length and its words."""

from dataclasses import dataclass

from lmrepl.tasks.writing.options import WriteOptions


@dataclass(frozen=True)
class FormOptions(WriteOptions):
    rhyme: str | None = None  # a scheme, or "none"; by default the corpus's own
    speaker: str | None = None  # the one person of a chat who speaks
    silent: str | None = None  # one who does not, because the person has taken that place
    names: tuple[str, ...] = ()  # of people whom the person has brought in
