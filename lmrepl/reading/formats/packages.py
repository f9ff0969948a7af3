"""The XML parts of a document that is a zip file."""

from lxml import etree

from lmrepl.reading.document import damage_reported
from lmrepl.reading.zips import Zip

_TREE_BYTES_PER_BYTE = 16


def parse_part(package: Zip, name: str) -> etree._Element:
    """Entities stay unexpanded, so a part can neither read other files nor swell."""
    file = package.file
    file.budget.require(package.sizes.get(name, 0), file.label, _TREE_BYTES_PER_BYTE)
    with damage_reported(file, package.kind, etree.XMLSyntaxError):
        return etree.fromstring(package.read(name), etree.XMLParser(resolve_entities=False, huge_tree=True))
