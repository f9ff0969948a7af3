"""export and corpora."""

from dataclasses import asdict

import click

from lmrepl.commands import corpus, options
from lmrepl.commands.group import command
from lmrepl.commands.keeping import check_destination, input_paths
from lmrepl.commands.models import ModelChoice, chooses_models
from lmrepl.commands.rescue import report_saved
from lmrepl.corpus import catalogue
from lmrepl.errors import OptionError
from lmrepl.formats import places
from lmrepl.views import notices, terminal
from lmrepl.views.output import Output
from lmrepl.views.piped import fields


@command("export")
@click.option("-o", "--output", "target", type=options.FILE, required=True, help="The file to write.")
@click.option("--keep-text", is_flag=True, help="Put the corpus in a .safetensors file.")
@chooses_models
def export(choice: ModelChoice, target: str, keep_text: bool) -> None:
    """Write a model as .arpa, .arpa.gz, .vec or .safetensors, by the file's ending."""
    path, kind = places.export_destination(target)
    check_destination(choice.workspace, path, kind, input_paths(choice))
    model = choice.one()
    with notices.working("Writing..."):
        report_saved(
            model.export(path, keep_text=keep_text or None), kind == "safetensors" and model.info().keeps_text
        )


@command("corpora")
@click.argument("action", required=False, type=click.Choice(["get"]), metavar="[get")
@click.argument("name", required=False, type=options.CORPUS, metavar="NAME]")
@options.output
def corpora(output: Output, action: str | None, name: str | None) -> None:
    """List the bundled and downloadable corpora, or fetch one."""
    if action and not name:
        raise OptionError("Name the corpus to fetch, as in: corpora get alice")
    if name:
        entry = corpus.fetch(name)
        notices.notice(f"{entry.name} is {entry.status}. Terms: {entry.terms}")
        return
    entries = catalogue.entries()
    rows = [(each.name, each.status, each.description) for each in entries]
    output.show(
        fields.of_objects(list(map(asdict, entries)), ("name", "status", "description", "terms")),
        lambda screen: terminal.facts.show_listing(screen, rows),
    )
