"""A language-model workbench for the terminal. See docs/python.md."""

import logging
from importlib import import_module
from typing import TYPE_CHECKING

from lmrepl._version import __version__
from lmrepl.errors import (
    CorpusError,
    LimitError,
    LmreplError,
    ModelFileError,
    OptionError,
    TrainingError,
    TrainingInterrupted,
)

if TYPE_CHECKING:
    from lmrepl.api.corpora import corpus_from_text, corpus_info, count_ngrams, load_corpus
    from lmrepl.api.loading import load_model
    from lmrepl.api.mixing import mix
    from lmrepl.api.model import LanguageModel
    from lmrepl.api.story import Story
    from lmrepl.api.sweeping import SweepInterrupted, sweep
    from lmrepl.api.training import train
    from lmrepl.corpus.catalogue import entries as list_corpora
    from lmrepl.corpus.catalogue import fetch as get_corpus
    from lmrepl.corpus.corpus import Corpus
    from lmrepl.formats.places import saved_models
    from lmrepl.results.display import Results

__all__ = [
    "Corpus",
    "CorpusError",
    "LanguageModel",
    "LimitError",
    "LmreplError",
    "ModelFileError",
    "OptionError",
    "Results",
    "Story",
    "SweepInterrupted",
    "TrainingError",
    "TrainingInterrupted",
    "__version__",
    "corpus_from_text",
    "corpus_info",
    "count_ngrams",
    "get_corpus",
    "list_corpora",
    "load_corpus",
    "load_model",
    "mix",
    "saved_models",
    "sweep",
    "train",
]

# Loaded on first use, so that a command pays only for what it needs.
_HOMES = {
    "Corpus": "corpus.corpus:Corpus",
    "LanguageModel": "api.model:LanguageModel",
    "Story": "api.story:Story",
    "Results": "results.display:Results",
    "SweepInterrupted": "api.sweeping:SweepInterrupted",
    "corpus_from_text": "api.corpora:corpus_from_text",
    "corpus_info": "api.corpora:corpus_info",
    "count_ngrams": "api.corpora:count_ngrams",
    "get_corpus": "corpus.catalogue:fetch",
    "list_corpora": "corpus.catalogue:entries",
    "load_corpus": "api.corpora:load_corpus",
    "load_model": "api.loading:load_model",
    "mix": "api.mixing:mix",
    "saved_models": "formats.places:saved_models",
    "sweep": "api.sweeping:sweep",
    "train": "api.training:train",
}

logging.getLogger("lmrepl").addHandler(logging.NullHandler())

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'lmrepl' has no attribute {name!r}")
        module, _, attribute = _HOMES[name].partition(":")
        return getattr(import_module(f"lmrepl.{module}"), attribute)

    def __dir__() -> list[str]:
        return __all__
