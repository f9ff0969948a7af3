"""The exceptions. Each message is one line that names the cause and says what to do."""

import sys
import warnings

if sys.platform == "darwin":
    # Apple's Accelerate sets floating-point flags in products that are correct (NumPy's report 28687).
    warnings.filterwarnings("ignore", ".* encountered in matmul", RuntimeWarning, r"lmrepl\.")


class LmreplError(Exception):
    """Any failure that a person can act on."""


class OptionError(LmreplError, ValueError):
    """An option is out of range, or does not go with the others."""


class CorpusError(LmreplError):
    """Text cannot be found or read."""


class ModelFileError(LmreplError):
    """A model cannot be found, read or written."""


class NewerModelError(ModelFileError):
    """A model file comes from a later version of lmrepl."""


class LimitError(LmreplError):
    """The job is past a stated limit, or would not fit in memory."""


class TrainingError(LmreplError):
    """Training cannot produce a usable model."""


class TrainingInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped training. `model` is the best one so far."""

    def __init__(self, model: object) -> None:
        super().__init__()
        self.model = model


def require_choice(flag: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise OptionError(f"{flag} is {', '.join(choices[:-1])} or {choices[-1]}, not {value!r}.")
