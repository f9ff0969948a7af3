"""The loaded corpus and the open models. In the shell it lives for one command."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import click

from lmrepl.api.model import LanguageModel
from lmrepl.commands.corpus import LoadedCorpus
from lmrepl.errors import LmreplError, OptionError
from lmrepl.formats import places
from lmrepl.views.output import LastResult
from lmrepl.views.safe import printable

if TYPE_CHECKING:
    from lmrepl.api.story import Story, Turn

# Leaving with an unsaved model that took this long asks first.
LONG_TRAINING_SECONDS = 5


class Origin(NamedTuple):
    """The file that a model was opened from or saved to, whatever it is called now, or a name on the Hub."""

    file: tuple[int, ...] = ()
    hub_name: str = ""

    @classmethod
    def of(cls, source: str | Path) -> Origin:
        if isinstance(source, Path):
            status = source.stat()
            return cls((status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns))
        name = source.removeprefix(places.HUB_PREFIX)
        return cls(hub_name=places.HUB_SHORT_NAMES.get(name.lower(), name))


@dataclass(eq=False)
class OpenModel:
    model: LanguageModel
    unsaved_seconds: float | None = None  # its training time, until it is saved
    is_automatic: bool = False  # loading a corpus made it, and it still has its first name
    origins: set[Origin] = field(default_factory=set)
    former_name: str | None = None  # before it was saved; commands still find it by that


@dataclass
class Workspace:
    in_repl: bool = False
    interactive: bool = False  # there is a person to ask
    corpus: LoadedCorpus | None = None
    # Only a corpus that the person loaded stays when they train on another.
    corpus_origin: Literal["loaded", "trained", "demo"] = "loaded"
    models: dict[str, OpenModel] = field(default_factory=dict)
    current: LanguageModel | None = None
    settings: dict[str, Any] = field(default_factory=dict)  # by `:set`
    last_result: LastResult = field(default_factory=LastResult)  # for `:figure`
    story: Story | None = None
    in_story: bool = False  # a plain line joins the story
    saved_story: str = ""  # its text when it was last saved
    story_file: Path | None = None
    story_on_disk: bytes = b""  # that file, as it was last saved or read
    story_flags: dict[str, Any] = field(default_factory=dict)  # those of :story, which outrank `:set`
    story_choices: list[Turn] = field(default_factory=list)  # what `:retry -n` has just offered

    @property
    def has_unsaved_story(self) -> bool:
        return self.story is not None and self.story.text not in ("", self.saved_story)

    def confirm(self, question: str) -> bool:
        """No, where there is nobody to ask."""
        return self.interactive and click.confirm(printable(question), err=not sys.stdout.isatty())

    def require_current(self) -> LanguageModel:
        if self.current is None:
            raise LmreplError("No model is open; use :train or :open.")
        return self.current

    def find(self, name: str) -> OpenModel | None:
        renamed = (each for each in reversed(self.models.values()) if each.former_name == name)
        return self.models.get(name) or next(renamed, None)

    def require(self, name: str) -> OpenModel:
        if opened := self.find(name):
            return opened
        advice = f"the open ones are {', '.join(self.models)}" if self.models else "none is open"
        advice = f"use :open {name}" if name in places.saved_models() else advice
        raise LmreplError(f"No open model is named {name}; {advice}.")

    def latest(self, most: int) -> list[LanguageModel]:
        """The current model and the newest others, in the order in which they were opened."""
        current, models = self.require_current(), [each.model for each in self.models.values()]
        chosen = [current, *(model for model in reversed(models) if model is not current)][:most]
        return [model for model in models if model in chosen]

    def close(self, opened: OpenModel) -> None:
        del self.models[opened.model.name]
        if self.current is opened.model:
            self.current = next((each.model for each in reversed(self.models.values())), None)

    def free_name(self, name: str) -> str:
        names = (name if number == 1 else f"{name}-{number}" for number in count(1))
        return next(each for each in names if each not in self.models)

    def check_name(self, name: str | None) -> None:
        """Makes sure, before any work, that a name that the person chose may be used."""
        if name is None:
            return
        if not name or not name.isprintable() or " " in name:
            raise OptionError("--name takes one word.")
        if name in self.models and not self.confirm(f"Replace the open model {name}?"):
            raise LmreplError(f"A model named {name} is open; choose another --name.")

    def add(self, opened: OpenModel, name: str | None = None) -> None:
        """Makes the model current, under a checked `name` or else a free one."""
        model = opened.model
        model.name = name or self.free_name(model.name)
        self.models.pop(model.name, None)  # so that the latest is the last
        self.models[model.name] = opened
        self.current = model

    def give_name(self, opened: OpenModel, name: str) -> None:
        """Calls a model by its saved name. Another that was open under it becomes NAME.previous."""
        if opened.model.name == name:
            return
        if other := self.models.get(name):
            self._take_name(other, name + places.PREVIOUS if other.origins else self.free_name(name))
        opened.former_name = opened.model.name
        self.rename(opened, name)

    def _take_name(self, opened: OpenModel, name: str) -> None:
        if other := self.models.get(name):
            self.rename(other, self.free_name(name))
        self.rename(opened, name)

    def rename(self, opened: OpenModel, name: str) -> None:
        opened.model.name, opened.is_automatic = name, False
        self.models = {each.model.name: each for each in self.models.values()}

    def costly_unsaved(self) -> list[str]:
        seconds = {name: each.unsaved_seconds or 0 for name, each in self.models.items()}
        return [name for name in seconds if seconds[name] >= LONG_TRAINING_SECONDS]


pass_workspace = click.make_pass_decorator(Workspace, ensure=True)
