"""The one embedding of this installation: the default from the Hugging Face hub, or a folder's.

No model file or project has a say in which it is, and only `download` uses the network.
"""

import io
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from logit_lab.findings import InputError

FOLDER_VARIABLE = "LOGIT_LAB_EMBEDDING"
DEFAULT_NAME = "all-MiniLM-L6-v2"
DEFAULT_CHECKSUM = "0e77ebe9de4c7b21539057b742e38a210f3a01795286e08d7380e899359e2880"
DOWNLOAD_MB = 91
_REPOSITORY, _REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_NETWORK, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_downloading = threading.Lock()


@dataclass(frozen=True)
class Files:
    """An ONNX network and its tokenizer, with the `checksum` that they must have, if known."""

    name: str
    network: Path
    tokenizer: Path
    checksum: str | None = None


def own_folder() -> Path | None:
    """The folder that the server's owner has named in place of the default."""
    return Path(folder) if (folder := os.environ.get(FOLDER_VARIABLE)) else None


def installed() -> Files | None:
    """The embedding's files; None if they are yet to be downloaded."""
    if folder := own_folder():
        network = next((p for p in (folder / _NETWORK, folder / "model.onnx") if p.is_file()), None)
        if network is None or not (folder / _TOKENIZER).is_file():
            raise InputError(
                f"The folder that {FOLDER_VARIABLE} names must hold model.onnx and {_TOKENIZER}."
            )
        return Files(folder.resolve().name, network, folder / _TOKENIZER)
    from huggingface_hub import try_to_load_from_cache

    paths = [
        try_to_load_from_cache(_REPOSITORY, name, revision=_REVISION)
        for name in (_NETWORK, _TOKENIZER)
    ]
    found = [Path(path) for path in paths if isinstance(path, str)]
    return Files(DEFAULT_NAME, found[0], found[1], DEFAULT_CHECKSUM) if len(found) == 2 else None


def download(on_progress: Callable[[float], object] = lambda _: None) -> None:
    """Fetch the default embedding unless one is installed. `on_progress` gets the share done."""
    with _downloading:
        if installed():
            return
        from huggingface_hub import hf_hub_download
        from tqdm import tqdm

        class Progress(tqdm):
            def __init__(self, *arguments: Any, **options: Any) -> None:
                super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})

            def display(self, *_: Any, **__: Any) -> None:
                on_progress(min(self.n / (DOWNLOAD_MB * 1e6), 1.0))

        try:
            for name in (_TOKENIZER, _NETWORK):
                hf_hub_download(
                    _REPOSITORY, name, revision=_REVISION, token=False, tqdm_class=Progress
                )
        # The client's failures come from three libraries, with no common base.
        except Exception as error:
            raise InputError(
                "The language model could not be downloaded from huggingface.co. There may be no "
                "network, or no room on the disk."
            ) from error
