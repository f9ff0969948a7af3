"""Opening a model by its name or path."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lmrepl.api.model import LanguageModel
from lmrepl.formats import places
from lmrepl.formats.files import read_bundle

if TYPE_CHECKING:
    from lmrepl.reading.files import Source


def load_model(name: Source, *, mapped: bool = False, progress: bool = False) -> LanguageModel:
    """Opens a model file, an ARPA file, a saved name, or a pretrained model: hf:ORG/NAME or a folder.

    A model on the Hub is downloaded the first time; `progress` draws bars for that on a terminal.

    `mapped` opens a large file sooner, but then the file must not be written to while the model is in use.
    """
    if (source := places.find_pretrained(name)) is not None:
        from lmrepl.api.pretrained import PretrainedModel

        return PretrainedModel(source, progress=progress)
    path = places.find_model(name)
    return LanguageModel(read_bundle(path, mapped=mapped), places.model_name(path))
