"""The Markdown cells of a Jupyter notebook."""

import re

from lmrepl.reading.document import Document, File, Layout
from lmrepl.reading.formats import markdown
from lmrepl.reading.formats.chats import parse_json, shape_checked

# As in pandoc, a pair of dollars holds a formula only if they hug it, which spares "$5 or $6".
_FORMULA = re.compile(
    r"\$\$[^$]{1,2000}\$\$|(?<!\\)\$(?!\s)[^$\n]{1,200}(?<![\s\\])\$(?!\d)"
    r"|\\begin\{([a-z]{1,20}\*?)\}(?:(?!\\begin\{\1\})[\s\S]){0,2000}?\\end\{\1\}"
)


def read(file: File) -> Document:
    found = Document(Layout.PROSE)
    with shape_checked(file, "a Jupyter notebook"):
        notebook = parse_json(file.text)
        for sheet in notebook.get("worksheets", [notebook]):  # version 3 had worksheets
            for cell in sheet["cells"]:
                if cell["cell_type"] != "markdown":
                    found.leave_out("code cell" if cell["cell_type"] == "code" else "other cell")
                    continue
                text, formulas = _FORMULA.subn("", "".join(cell["source"]))
                found.leave_out("formula", formulas)
                markdown.add_blocks(text, found, file)
    return found
