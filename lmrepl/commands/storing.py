"""export, models and corpora."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import click

from lmrepl.commands import corpus, options
from lmrepl.commands.group import command
from lmrepl.commands.query import Query, model_options, with_query
from lmrepl.corpus import catalogue
from lmrepl.errors import LmreplError, OptionError
from lmrepl.formats import places
from lmrepl.views import notices, sheets


def input_paths(query: Query, *sources: str | None) -> list[Path]:
    """The files behind -m, -c and `sources`, which -o must not replace."""
    paths = [Path(source) for source in (*query.corpus_names, *sources) if source]
    for name in query.model_names:
        if name not in query.workspace.models:
            with suppress(LmreplError):
                paths.append(places.find_model(name))
    return paths


def report_saved(path: Path, with_text: bool = False) -> None:
    size = path.stat().st_size
    shown = f"{size / 1e6:,.1f} MB" if size >= 1e5 else f"{size / 1e3:.0f} kB"
    notices.notice(
        f"Saved {path} ({shown}{', with the text of its corpus' if with_text else ''})", wrap=False
    )


@command("export")
@click.option("-o", "--output", "target", type=options.FILE, required=True, help="The file to write.")
@options.together(model_options, with_query)
def export(query: Query, target: str) -> None:
    """Write a model as .arpa, .arpa.gz, .vec or .safetensors, by the file's ending."""
    path, kind = places.export_destination(target)
    places.check_writable(path, kind, input_paths(query))
    model = query.model()
    with notices.working("Writing..."):
        report_saved(model.export(path), kind == "safetensors" and model.info().keeps_text)


@command("models")
@options.together(options.output, with_query)
def models(query: Query) -> None:
    """List the saved models and, in the REPL, the open ones."""
    listed = []
    for name, opened in query.workspace.models.items():
        status = "current" if opened.model is query.workspace.current else "open"
        about = opened.model.info()
        trained = f", on {about.corpus}" if about.corpus else ""
        unsaved = "" if opened.unsaved_seconds is None else " (not saved)"
        listed.append({"name": name, "status": status, "about": about.title + trained + unsaved})
    listed += [
        {"name": name, "status": "saved", "about": str(path)} for name, path in places.saved_models().items()
    ]
    if not listed:
        notices.notice("No model is saved yet; `train KIND CORPUS -o NAME` saves one.")
    elif query.output.is_table:
        from lmrepl.views.tables.facts import show_listing

        show_listing(query.screen, [list(each.values()) for each in listed])
    else:
        query.output.sheet(sheets.of_objects(listed))


@command("corpora")
@click.argument("action", required=False, type=click.Choice(["get"]), metavar="[get")
@click.argument("name", required=False, type=options.CORPUS, metavar="NAME]")
@options.together(options.output, with_query)
def corpora(query: Query, action: str | None, name: str | None) -> None:
    """List the bundled and downloadable corpora, or fetch one."""
    if action and not name:
        raise OptionError("Name the corpus to fetch, as in: corpora get alice")
    if name:
        entry = corpus.fetch(name)
        notices.notice(f"{entry.name} is {entry.status}. Terms: {entry.terms}")
    elif query.output.is_table:
        from lmrepl.views.tables.facts import show_listing

        rows = [(each.name, each.status, each.description) for each in catalogue.entries()]
        show_listing(query.screen, rows)
    else:
        objects = [asdict(each) for each in catalogue.entries()]
        query.output.sheet(sheets.of_objects(objects, ("name", "status", "description", "terms")))
