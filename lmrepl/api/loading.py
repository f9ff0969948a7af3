"""Opening a model by its name or path."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lmrepl.api.model import LanguageModel
from lmrepl.errors import ModelFileError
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
        from lmrepl.api.tuned import TunedModel
        from lmrepl.formats.pretrained import open_pretrained

        opened = open_pretrained(source, progress=progress)
        return TunedModel(opened) if opened.trained_on else PretrainedModel(opened)
    path = places.find_model(name)
    if places.is_in_pretrained(path):
        raise ModelFileError(
            f"{path} is one file of a pretrained model; name its folder, {path.absolute().parent}."
        )
    return LanguageModel(read_bundle(path, mapped=mapped), places.model_name(path))
