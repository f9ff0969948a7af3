"""Models on the Hugging Face Hub, through its own client and in its usual cache."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lmrepl.errors import ModelFileError
from lmrepl.formats.model_folder import ADAPTER_CONFIG, CONFIG, OPTIONAL, missing, needed_files
from lmrepl.formats.places import HUB_PREFIX, HUB_SHORT_NAMES

_PART = r"\w[\w.-]*"
_NAME = re.compile(rf"(?P<repository>{_PART}(/{_PART})?)(@(?P<revision>{_PART}(/{_PART})*))?", re.ASCII)


@dataclass(frozen=True)
class HubModel:
    repository: str
    revision: str = "main"

    @classmethod
    def named(cls, name: str) -> HubModel:
        """From hf:ORG/NAME[@REVISION], or a short name."""
        match = _NAME.fullmatch(name.removeprefix(HUB_PREFIX))
        repository = HUB_SHORT_NAMES.get(match["repository"].lower(), match["repository"]) if match else ""
        if not match or "/" not in repository:
            short = ", ".join(HUB_PREFIX + name for name in HUB_SHORT_NAMES)
            raise ModelFileError(f"write hf:ORG/NAME, hf:ORG/NAME@REVISION or one of {short}")
        return cls(repository, match["revision"] or "main")

    def cached(self) -> Path | None:
        """The model's folder, if all of it is in the cache. Makes no request.

        It follows the cache's documented layout, since the client's own look-up takes 0.2 s to import.
        """
        from huggingface_hub.constants import HF_HUB_CACHE

        home = Path(HF_HUB_CACHE) / f"models--{self.repository.replace('/', '--')}"
        reference = home / "refs" / self.revision
        folder = (
            home / "snapshots" / (reference.read_text().strip() if reference.is_file() else self.revision)
        )
        try:
            needed_files(lambda name: (folder / name).is_file(), folder.joinpath)
        except ModelFileError:
            return None
        return folder

    def config(self) -> Path:
        """Downloads config.json alone, so that a model can be refused before its weights are fetched."""
        with _client_errors():
            if self._size(CONFIG) is None:
                if self._size(ADAPTER_CONFIG) is not None:
                    raise ModelFileError(
                        f"it is a peft adapter; fetch it with `hf download {self.repository} --local-dir "
                        "FOLDER`, and open that folder"
                    )
                raise missing(CONFIG)
            return self._fetch(CONFIG)

    def files(self) -> dict[str, int]:
        """The model's files but config.json, each with the bytes to download: 0 if it is cached."""
        from huggingface_hub import hf_hub_download

        size = cache(self._size)
        with _client_errors():
            needed = needed_files(lambda name: size(name) is not None, self._fetch)
            # The optional ones come first, so that a cache which has the weights has them too.
            names = [*(name for name in OPTIONAL if size(name) is not None), *needed]
            plans = [
                hf_hub_download(self.repository, name, revision=self.revision, dry_run=True) for name in names
            ]
            return {plan.filename: 0 if plan.is_cached else size(plan.filename) or 0 for plan in plans}

    def download(self, *, progress: bool) -> Path:
        """Completes the model in the cache, and gives its folder. `progress` draws bars on a terminal."""
        folder = self.config().parent
        names = self.files()
        with _client_errors():
            for name in names:
                if self._fetch(name, progress=progress).parent != folder:
                    raise ModelFileError("it changed on the Hub during the download; try again")
        return folder

    def _size(self, name: str) -> int | None:
        """None if there is no such file. Unlike a download, this does not retry when there is no network."""
        from huggingface_hub import get_hf_file_metadata, hf_hub_url
        from huggingface_hub.errors import EntryNotFoundError

        try:
            return get_hf_file_metadata(hf_hub_url(self.repository, name, revision=self.revision)).size or 0
        except EntryNotFoundError:
            return None

    def _fetch(self, name: str, *, progress: bool = False) -> Path:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils.tqdm import are_progress_bars_disabled, disable_progress_bars

        with nullcontext() if progress or are_progress_bars_disabled() else disable_progress_bars():
            return Path(hf_hub_download(self.repository, name, revision=self.revision))


@contextmanager
def _client_errors() -> Iterator[None]:
    """Turns the client's failures into one line, and its telemetry and its log of retries off."""
    from huggingface_hub import constants, errors
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    # The client read the variable when it was imported, and its downloader, hf_xet, reads it anew.
    constants.HF_HUB_DISABLE_TELEMETRY, os.environ["HF_HUB_DISABLE_TELEMETRY"] = True, "1"
    logger = logging.getLogger("huggingface_hub")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    except errors.GatedRepoError:
        raise ModelFileError(
            "it is gated; accept its terms on its Hub page, and then run `hf auth login`"
        ) from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise ModelFileError(
            "the Hub has no public model of that name; check it, or run `hf auth login` if it is private"
        ) from None
    except errors.RevisionNotFoundError:
        raise ModelFileError("it has no such revision; after @, give a branch, a tag or a commit") from None
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        advice = (
            "try again later" if status >= 500 or status == 429 else "check the name and your access to it"
        )
        raise ModelFileError(f"the Hub answered with HTTP {status}; {advice}") from None
    except errors.OfflineModeIsEnabled:
        raise ModelFileError(
            "it is not in the cache, and HF_HUB_OFFLINE forbids a download; unset that"
        ) from None
    except (httpx.HTTPError, errors.LocalEntryNotFoundError, errors.XetDownloadError):
        raise ModelFileError(
            "it is not in the cache, and the Hub cannot be reached; check the network"
        ) from None
    except OSError as error:
        reason = error.strerror or "a file arrived incomplete"
        raise ModelFileError(f"the download failed ({reason}); check the disk and try again") from None
    finally:
        logger.setLevel(level)
