"""story, retry and undo: a text that the person and the model write in turns."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from lmrepl.api.story import Story, Turn
from lmrepl.commands import latest, options
from lmrepl.commands.group import command
from lmrepl.commands.workspace import Workspace, pass_workspace
from lmrepl.corpus.passages import exact_lines
from lmrepl.corpus.sources import Origin, documents
from lmrepl.corpus.summary import Summary
from lmrepl.errors import LmreplError
from lmrepl.formats.files import replacing
from lmrepl.formats.places import expanded
from lmrepl.reading.options import ReadOptions
from lmrepl.tasks.draw import DrawOptions
from lmrepl.views import notices
from lmrepl.views.output import Output

_SETTINGS_OF_A_TURN = ("sentences", "temperature", "top-k", "top-p", "min-p")
_CHARACTERS_SHOWN_OF_A_FILE = 800


@command("story", free_text=True)
@options.text
@click.option("--file", "source", type=options.FILE, help="Go on with a saved story, or any other text.")
@click.option("-o", "--output", "target", type=options.FILE, help="Save the story in this text file.")
@click.option("--force", is_flag=True, help="Replace a file without asking.")
@click.option("--leave", is_flag=True, help="Go back to next-word tables. :story takes it up again.")
@click.option("--new", is_flag=True, help="Begin another story.")
@click.option("--speaker", metavar="NAME", help="In a chat, whose place you take.  [default: a guest's]")
@click.option("--seed", type=int, metavar="N", help="The same seed and lines give the same story.")
@click.option("--temperature", default=1.0, show_default=True, metavar="T", help="For the rest of the story.")
@pass_workspace
def story(
    workspace: Workspace,
    words: tuple[str, ...],
    source: str | None,
    target: str | None,
    force: bool,
    leave: bool,
    new: bool,
    speaker: str | None,
    seed: int | None,
    temperature: float,
) -> None:
    """Write a story in turns with the model, or show the one so far; on a chat, have a conversation.

    What you type joins it, and the model adds a turn; an empty line asks for more.
    """
    if target is not None and workspace.story is not None and (new or source):
        if source and expanded(source).resolve() == expanded(target).resolve():
            raise LmreplError("The open story would replace the one that is to be read; leave out -o.")
        _save(workspace, expanded(target), force)
        target = None
    only_ends = (target is not None or leave) and not (new or words or source)
    if new or source or (workspace.story is None and not only_ends):
        _begin(workspace, source, speaker, seed)
    elif seed is not None and not options.comes_from_set("seed"):
        _story_of(workspace).reseed(seed)
    if speaker is not None:
        workspace.require_current().check_speaker(speaker)
        _story_of(workspace).speaker = speaker
    if options.is_given("temperature"):
        workspace.story_flags["temperature"] = DrawOptions(temperature).temperature  # checked
    if not only_ends:
        _enter(workspace, " ".join(words), is_read=source is not None)
    if target is not None:
        _save(workspace, expanded(target), force)
    if leave:
        workspace.in_story = False


def _begin(workspace: Workspace, source: str | None, speaker: str | None, seed: int | None) -> None:
    path = None if source is None else expanded(source)
    text = "" if path is None else _read(path)
    begun = Story(workspace.require_current(), text=text, speaker=speaker, seed=seed)
    if workspace.has_unsaved_story and not workspace.confirm("The story is not saved. Drop it?"):
        raise LmreplError("The story was kept; :story -o FILE saves it.")
    workspace.story, workspace.saved_story, workspace.story_file = begun, begun.text, None
    workspace.story_flags, workspace.story_choices = {}, []
    # Only a file that holds nothing but the story may be replaced by it unasked.
    if path and (held := path.read_bytes()).decode("utf-8-sig", "replace").split() == text.split():
        workspace.story_file, workspace.story_on_disk = path.resolve(), held


def _read(path: Path) -> str:
    if not path.is_file():
        raise LmreplError(f"There is no file {path}; check the path.")
    read = ReadOptions(keep_lines=True, file_format="text" if path.suffix == ".md" else None)
    found = documents([Origin(path.name, [path])], read, Summary())
    parts = (lines for _, document in found for lines in exact_lines(document, read, Counter()))
    return "\n\n".join(map("\n".join, parts)).strip("\n")


def _enter(workspace: Workspace, typed: str, is_read: bool) -> None:
    told = _story_of(workspace)
    if not workspace.in_story:
        workspace.in_story = True
        first = (
            "Type a message, or Enter to listen." if told.model.chat else "Type a line, or Enter for more."
        )
        notices.notice(f"{first} :retry, :undo, :story -o FILE saves, and :story --leave leaves.")
    earlier = told.text[: len(told.text) - sum(len(turn.typed + turn.written) for turn in told.turns)]
    if len(earlier) > _CHARACTERS_SHOWN_OF_A_FILE and is_read:
        earlier = "…" + earlier[-_CHARACTERS_SHOWN_OF_A_FILE:].split(None, 1)[-1]
    if told.text and (is_read or not typed):
        _show(workspace, [Turn("", earlier), *told.turns])
    if typed:
        take_turn(workspace, typed)


def take_turn(workspace: Workspace, typed: str) -> None:
    """A number alone, just after `:retry -n`, takes that choice."""
    told = _story_of(workspace)
    choices = {str(number): each for number, each in enumerate(workspace.story_choices, 1)}
    if choices and typed.strip().isdecimal() and typed.strip() not in choices:
        raise LmreplError(f"Type a number from 1 to {len(choices)}, or go on with the story.")
    with notices.working("Writing..."):
        chosen = choices.get(typed.strip())
        turn = told.retry(chosen) if chosen else told.add(typed, **_settings(workspace))
    workspace.story_choices = []
    _show(workspace, [turn])


@command("retry")
@click.option("-n", type=int, default=1, metavar="N", help="Offer N turns to choose from.")
@pass_workspace
def retry(workspace: Workspace, n: int) -> None:
    """Have the model write its last turn of the story again."""
    told = _story_of(workspace)
    with notices.working("Writing..."):
        choices = told.choices(n, **_settings(workspace))
    workspace.story_choices = choices if n > 1 else []
    if n == 1:
        _show(workspace, [told.retry(choices[0])])
        return
    workspace.in_story = True
    for number, turn in enumerate(choices, 1):
        _show(workspace, [turn], f"{number}. ")
    notices.notice("Type a number to take that turn, or go on to keep the one you had.")


@command("undo")
@pass_workspace
def undo(workspace: Workspace) -> None:
    """Take back the story's last turn, with what you typed before it."""
    told = _story_of(workspace)
    told.undo()
    workspace.story_choices = []
    ending = " ".join(told.text[-200:].split()[-8:])
    notices.notice(
        f"Taken back. The story now ends: …{ending}" if ending else "Taken back. The story is empty."
    )


def _story_of(workspace: Workspace) -> Story:
    if workspace.story is None:
        raise LmreplError("There is no story yet; :story begins one.")
    workspace.story.model = workspace.require_current()
    return workspace.story


def _settings(workspace: Workspace) -> dict[str, Any]:
    """Those of `:set` as they are now, unless the story was given its own."""
    kept = {name: workspace.settings[name] for name in _SETTINGS_OF_A_TURN if name in workspace.settings}
    return {name.replace("-", "_"): value for name, value in kept.items()} | workspace.story_flags


def _save(workspace: Workspace, path: Path, force: bool) -> None:
    text = _story_of(workspace).text
    if path.exists() and not force:
        _agree_to_replace(workspace, path)
    content = (text + "\n").encode(errors="replace")
    with replacing(path) as temporary:
        temporary.write_bytes(content)
    workspace.saved_story, workspace.story_file, workspace.story_on_disk = text, path.resolve(), content
    latest.note("story", path)
    notices.notice(f"Saved {path} ({len(text.split()):,} words)", wrap=False)


def _agree_to_replace(workspace: Workspace, path: Path) -> None:
    if path.resolve() != workspace.story_file:
        if not workspace.confirm(f"Replace {path}?"):
            raise LmreplError(f"{path} exists and was kept; use another name, or add --force.")
        return
    with suppress(OSError):
        if path.read_bytes() == workspace.story_on_disk:
            return
    if not workspace.confirm(f"{path} has been edited since. Replace it, and lose those edits?"):
        raise LmreplError(f"{path} has been edited since, and was kept; use another name, or add --force.")


def _show(workspace: Workspace, turns: list[Turn], label: str = "") -> None:
    output = Output(workspace.settings.get("format"))
    if not output.is_table:
        output.lines((label + "".join(turn.typed + turn.written for turn in turns).strip()).split("\n"))
        return
    from lmrepl.views.terminal.story import show_story

    show_story(output.screen, [(turn.typed, turn.written) for turn in turns], label)
