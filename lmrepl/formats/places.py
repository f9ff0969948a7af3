"""Where a model's name leads, and whether it is safe to write there."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lmrepl.errors import CorpusError, ModelFileError, OptionError
from lmrepl.home import data_folder, private_folder
from lmrepl.reading.files import Source, open_bytes

SUFFIX = ".safetensors"
FOLDER_MARK = "lmrepl.json"  # in a model's folder that lmrepl wrote
PREVIOUS = ".previous"  # ends the name of the model that had a saved name before
HUB_PREFIX = "hf:"
HUB_SHORT_NAMES = {
    "gpt2": "openai-community/gpt2",
    "distilgpt2": "distilbert/distilgpt2",
    "smollm2": "HuggingFaceTB/SmolLM2-135M",
}
_REPOSITORY = r"\w[\w.-]*/\w[\w.-]*"
_LOCAL_FOLDER = Path("saved_models")
_TITLES = {
    "safetensors": "an lmrepl model",
    "folder": "a folder that holds only a model fine-tuned by lmrepl",
    "arpa": "an ARPA file",
    "vec": "a word2vec file",
}
_LITTER = {".DS_Store", "Thumbs.db"}  # what file managers leave in any folder


def is_path(name: Source) -> bool:
    return not isinstance(name, str) or "/" in name or os.sep in name or bool(Path(name).suffix)


def model_name(path: Source) -> str:
    """The file's name without its endings."""
    name = Path(path).name
    for suffix in (".gz", ".bz2", ".xz", ".arpa", SUFFIX):
        name = name.removesuffix(suffix) or name
    return name


def name_folders() -> list[Path]:
    """Where saved names live, the one to write to first."""
    usual = data_folder() / "models"
    return [_LOCAL_FOLDER, usual] if _LOCAL_FOLDER.is_dir() else [usual]


def saved_models() -> dict[str, Path]:
    """Each saved name with its file, or for a fine-tuned model its folder."""
    found = {}
    for folder in reversed(name_folders()):
        with suppress(OSError):
            found.update({path.parent.name: path.parent for path in folder.glob("[!.]*/config.json")})
            found.update({path.name.removesuffix(SUFFIX): path for path in folder.glob(f"[!.]*{SUFFIX}")})
    return dict(sorted(found.items()))


def find_pretrained(name: Source) -> str | Path | None:
    """The name on the Hub, or the folder, if that is what the name stands for. A saved name comes first."""
    if isinstance(name, str) and name.startswith(HUB_PREFIX):
        return name
    path = expanded(name)
    if not (is_path(name) and os.path.exists(path)):  # noqa: PTH110 (Path.exists raises on a long name)
        if str(name) in (saved := saved_models()):
            path = saved[str(name)]
        elif not (name and _has_config(path)):
            return None
    return path if path.is_dir() else None


def _has_config(folder: Path) -> bool:
    return os.path.isfile(folder / "config.json")  # noqa: PTH113


def is_in_pretrained(file: Path) -> bool:
    """Whether it lies beside a config.json, and is no model by itself."""
    is_part = file.suffix in (SUFFIX, ".json", ".bin") and _has_config(file.parent)
    return is_part and not _holds(file, "safetensors")


def find_model(name: Source) -> Path:
    """The existing file or folder that a path or a saved name stands for."""
    path = expanded(name)
    if is_path(name) and os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a long name)
        return path
    saved = saved_models()
    if name in saved:
        return saved[str(name)]
    if is_path(name):
        hub_name = meant_on_hub(str(name))
        advice = f"did you mean {hub_name}?" if hub_name else "check the path, or see `lmrepl models`."
        raise ModelFileError(f"There is no file {name}; {advice}")
    from difflib import get_close_matches

    if hub_name := meant_on_hub(str(name)):
        raise ModelFileError(f"There is no saved model named {name}; did you mean {hub_name}?")
    close = [f"./{name}"] if os.path.isfile(path) else get_close_matches(str(name), saved, 1)  # noqa: PTH113
    advice = f"did you mean {close[0]}?" if close else "`lmrepl models` lists them."
    raise ModelFileError(f"There is no saved model named {name}; {advice}")


def meant_on_hub(name: str) -> str | None:
    """hf:NAME, if the name is a short one, the address of a model's page, or ORG/NAME with no such folder."""
    if page := re.match(rf"(https?://)?(www\.)?(huggingface|hf)\.co/(?P<name>{_REPOSITORY})", name):
        return HUB_PREFIX + page["name"]
    is_repository = re.fullmatch(_REPOSITORY, name) and not _format_of(Path(name))
    if name.lower() in HUB_SHORT_NAMES or (is_repository and not os.path.isdir(Path(name).parent)):  # noqa: PTH112
        return HUB_PREFIX + name
    return None


def is_model(name: str) -> bool:
    """Whether a name is that of a saved model, a model file, an ARPA file or a pretrained model."""
    path = expanded(name)
    if name.startswith(HUB_PREFIX) or _has_config(path):
        return True
    if name in saved_models() and not (is_path(name) and os.path.exists(path)):  # noqa: PTH110
        return True
    return os.path.isfile(path) and (_holds(path, "safetensors") or _holds(path, "arpa"))  # noqa: PTH113


def model_destination(name: Source, storage: str = "safetensors") -> Path:
    """The path that saving under a path or a name writes. `storage` is safetensors or folder."""
    if not os.fspath(name).strip():
        raise OptionError("The model's name is empty; give a name or a path.")
    path = expanded(name) if is_path(name) else stored_at(name_folders()[0], str(name), storage)
    if storage == "folder" and _format_of(path):
        raise OptionError(f"A fine-tuned model is a folder, so leave the ending off {path.name}.")
    if _format_of(path) in ("arpa", "vec"):
        raise OptionError(f"A model is saved as {SUFFIX}; `export` then writes {path.name} from it.")
    return path


def stored_at(folder: Path, name: str, storage: str) -> Path:
    return folder / (name if storage == "folder" else name + SUFFIX)


def has_saved_name(path: Path, kind: str) -> bool:
    """Whether a model of that kind, written there, has a saved name."""
    named = stored_at(path.parent, path.name.removesuffix(SUFFIX), kind)
    is_model = kind in ("safetensors", "folder") and path == named
    return is_model and path.parent.resolve() in [folder.resolve() for folder in name_folders()]


def saved_as(folder: Path, name: str) -> list[Path]:
    """The models of that name in a folder of saved names. One may be a file, and one a folder."""
    file, tuned = stored_at(folder, name, "safetensors"), stored_at(folder, name, "folder")
    return [*[file] * os.path.isfile(file), *[tuned] * _has_config(tuned)]  # noqa: PTH113


def replaced_by(path: Path, kind: str) -> list[Path]:
    """What writing a model of that kind would replace. A saved name is one model, a file or a folder."""
    if has_saved_name(path, kind):
        return saved_as(path.parent, path.name.removesuffix(SUFFIX))
    return [path] if os.path.exists(path) else []  # noqa: PTH110


def export_destination(file: Source) -> tuple[Path, str]:
    """The path that exporting writes, and the format that its ending names."""
    path = expanded(file) if is_path(file) else model_destination(file)
    if (kind := _format_of(path)) is None:
        raise OptionError(
            f"Cannot tell a format from {path.name}; end it in .arpa, .arpa.gz, .vec or {SUFFIX}."
        )
    return path, kind


def _format_of(path: Path) -> str | None:
    endings = {SUFFIX: "safetensors", ".arpa": "arpa", ".arpa.gz": "arpa", ".vec": "vec"}
    return next((kind for ending, kind in endings.items() if path.name.lower().endswith(ending)), None)


def expanded(name: Source) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on an unknown user)


def check_writable(path: Path, kind: str, inputs: Iterable[Path] = ()) -> None:
    """Refuses a path that cannot be written, or that holds anything but an earlier model of this kind."""
    try:
        if path.parent == data_folder() / "models":
            private_folder("models")
        target = path.resolve()
        if not target.parent.is_dir():
            raise ModelFileError(f"Cannot write {path}: there is no folder {target.parent}; create it first.")
        if not os.access(target.parent, os.W_OK):
            raise ModelFileError(f"Cannot write {path}: its folder is read-only; choose another.")
        for old in {path, *replaced_by(path, kind)}:
            try:
                size = old.stat().st_size  # `exists` would hide a name that is too long, from Python 3.14 on
            except FileNotFoundError:
                continue
            if any(source.exists() and old.samefile(source) for source in inputs):
                raise ModelFileError(f"{old} is an input of this command; write to another name.")
            own = kind if old == path else "folder" if old.is_dir() else "safetensors"
            if own == "folder":
                fits = old.is_dir() and _is_ours(old)
            else:
                fits = old.is_file() and (size == 0 or _holds(old, own))
            if not fits:
                raise ModelFileError(f"{old} exists and is not {_TITLES[own]}; write to another name.")
    except (OSError, RuntimeError, ValueError) as error:  # RuntimeError: a loop of symlinks
        raise unwritable(path, error) from None


def _is_ours(folder: Path) -> bool:
    """Whether it is empty, or holds just what lmrepl wrote there."""
    names = {path.name for path in folder.iterdir()} - _LITTER
    with suppress(OSError, ValueError, LookupError, TypeError):
        names -= set(json.loads((folder / FOLDER_MARK).read_bytes())["files"])
    return not names


def unwritable(path: Path, error: Exception) -> ModelFileError:
    reason = getattr(error, "strerror", None) or str(error)
    return ModelFileError(f"Cannot write {path} ({reason}); nothing was changed. Choose another place.")


def _holds(path: Path, kind: str) -> bool:
    try:
        with open_bytes(path) as stream:
            head = stream.read(1 << 16)
    except CorpusError:
        return False
    if kind == "safetensors":
        return head[8:9] == b"{" and b'"lmrepl"' in head
    if kind == "arpa":
        return b"\\data\\" in head and b"\\1-grams:" in head
    sizes, _, rest = head.partition(b"\n")
    header, first_row = sizes.split(), rest.partition(b"\n")[0].split()
    return len(header) == 2 and header[0].isdigit() and header[1] == b"%d" % (len(first_row) - 1)


def partial_path(path: Path, storage: str = "safetensors") -> Path:
    """A free name for an interrupted run's model."""
    stem = path.name.removesuffix(SUFFIX)
    free, number = stored_at(path.parent, f"{stem}.partial", storage), 1
    while os.path.lexists(free) or saved_as(path.parent, model_name(free)):
        number += 1
        free = stored_at(path.parent, f"{stem}.partial-{number}", storage)
    return free
