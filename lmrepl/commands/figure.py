"""figure: the REPL's last result, as a file."""

import io
from contextlib import redirect_stdout

import click

from lmrepl.commands import options
from lmrepl.commands.group import command
from lmrepl.commands.workspace import Workspace, pass_workspace
from lmrepl.errors import LmreplError, OptionError
from lmrepl.formats import places
from lmrepl.formats.files import replacing
from lmrepl.views import notices
from lmrepl.views.output import FIGURE_FORMATS, Output


@command("figure")
@click.argument("file", type=options.FILE, metavar="FILE")
@click.option("--force", is_flag=True, help="Replace a file without asking.")
@pass_workspace
def figure(workspace: Workspace, file: str, force: bool) -> None:
    """Save the last result as .svg for a slide, as .html, or as .csv."""
    path = places.expanded(file)
    format = path.suffix.lower().removeprefix(".")
    if format not in (*FIGURE_FORMATS, "csv"):
        raise OptionError(f"Cannot tell a format from {path.name}; end it in .svg, .html or .csv.")
    if not workspace.last_result.parts:
        raise LmreplError("There is no result to save; first show a table, an explanation or a plot.")
    if not path.parent.is_dir():
        raise LmreplError(f"Cannot write {path}: there is no folder {path.parent}; create it first.")
    with redirect_stdout(io.StringIO()) as written, Output(format) as output:
        workspace.last_result.show_on(output)
    if path.exists() and not force and not workspace.confirm(f"Replace {path}?"):
        raise LmreplError(f"{path} exists and was kept; use another name, or :figure --force.")
    content = written.getvalue()
    needs_mark = format == "csv" and not content.isascii()  # or Excel would not read it as UTF-8
    with replacing(path) as unfinished:
        unfinished.write_bytes(content.encode("utf-8-sig" if needs_mark else "utf-8"))
    notices.notice(f"Saved {path}", wrap=False)
