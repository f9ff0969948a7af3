"""The XML parts of a document that is a zip file."""

from typing import Any

from lxml import etree

from lmrepl.reading.document import damage_reported
from lmrepl.reading.zips import Zip


def parse_part(package: Zip, name: str) -> etree._Element:
    return walk_part(package, name, None)


def walk_part(package: Zip, name: str, target: Any) -> etree._Element:
    """Gives a `target` the events in place of a tree. Entities can neither read other files nor swell."""
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, target=target)
    with damage_reported(package.file, package.kind, etree.XMLSyntaxError):
        return etree.fromstring(package.read_markup(name), parser)
