"""story, retry and undo: a text that the person and the model write in turns."""

import click

from lmrepl.api.story import Story, Turn
from lmrepl.commands import options
from lmrepl.commands.group import command
from lmrepl.commands.workspace import Workspace, pass_workspace
from lmrepl.errors import LmreplError
from lmrepl.formats.files import replacing
from lmrepl.formats.places import expanded
from lmrepl.views import notices
from lmrepl.views.output import Output


@command("story", free_text=True)
@options.text
@click.option("-o", "--output", "target", type=options.FILE, help="Save the story in this text file.")
@click.option("--force", is_flag=True, help="Replace a file without asking.")
@click.option("--leave", is_flag=True, help="Go back to next-word tables. :story takes it up again.")
@click.option("--new", is_flag=True, help="Begin another story.")
@click.option("--seed", type=int, metavar="N", help="For a new story.")
@click.option(
    "--temperature", type=float, default=1.0, show_default=True, metavar="T", help="For a new story."
)
@pass_workspace
def story(
    workspace: Workspace,
    words: tuple[str, ...],
    target: str | None,
    force: bool,
    leave: bool,
    new: bool,
    seed: int | None,
    temperature: float,
) -> None:
    """Write a story in turns with the model, or show the one so far.

    What you type joins it, and the model adds a turn; an empty line asks for more.
    """
    if target is not None:
        _save(workspace, target, force)
    if leave:
        workspace.in_story = False
    if (target is not None or leave) and not (new or words):
        return
    if new and workspace.has_unsaved_story and not workspace.confirm("The story is not saved. Drop it?"):
        raise LmreplError("The story was kept; :story -o FILE saves it.")
    if new or workspace.story is None:
        workspace.story = Story(workspace.require_current(), seed=seed, temperature=temperature)
        workspace.saved_story, workspace.story_file = "", None
    if not workspace.in_story:
        workspace.in_story = True
        notices.notice(
            "Type a line, or Enter for more. :retry, :undo, :story -o FILE saves, and :story --leave leaves."
        )
    if words:
        take_turn(workspace, " ".join(words))
    elif workspace.story.turns:
        _show(workspace, workspace.story.turns)


def take_turn(workspace: Workspace, typed: str) -> None:
    with notices.working("Writing..."):
        turn = _story_of(workspace).add(typed)
    _show(workspace, [turn])


@command("retry")
@pass_workspace
def retry(workspace: Workspace) -> None:
    """Have the model write its last turn of the story again."""
    with notices.working("Writing..."):
        turn = _story_of(workspace).retry()
    _show(workspace, [turn])


@command("undo")
@pass_workspace
def undo(workspace: Workspace) -> None:
    """Take back the story's last turn, with what you typed before it."""
    story = _story_of(workspace)
    story.undo()
    ending = " ".join(story.text[-200:].split()[-8:])
    notices.notice(
        f"Taken back. The story now ends: …{ending}" if ending else "Taken back. The story is empty."
    )


def _story_of(workspace: Workspace) -> Story:
    if workspace.story is None:
        raise LmreplError("There is no story yet; :story begins one.")
    workspace.story.model = workspace.require_current()
    return workspace.story


def _save(workspace: Workspace, target: str, force: bool) -> None:
    text, path = _story_of(workspace).text, expanded(target)
    is_anothers = path.exists() and path.resolve() != workspace.story_file
    if is_anothers and not force and not workspace.confirm(f"Replace {path}?"):
        raise LmreplError(f"{path} exists and was kept; use another name, or add --force.")
    with replacing(path) as temporary:
        temporary.write_text(text + "\n", "utf-8", "replace")
    workspace.saved_story, workspace.story_file = text, path.resolve()
    notices.notice(f"Saved {path} ({len(text.split()):,} words)", wrap=False)


def _show(workspace: Workspace, turns: list[Turn]) -> None:
    output = Output(workspace.settings.get("format"))
    if not output.is_table:
        output.lines("".join(turn.typed + turn.written for turn in turns).strip().split("\n"))
        return
    from lmrepl.views.terminal.sample import show_story

    show_story(output.screen, [(turn.typed, turn.written) for turn in turns])
