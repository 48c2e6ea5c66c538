"""The command line's files. An output is written whole or not at all, and only over its like."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from zipfile import BadZipFile, ZipFile, is_zipfile

from logit_lab.findings import InputError, quoted
from logit_lab.limits import MAX_FILE_BYTES
from logit_lab.storage.project import Upload

_HEAD_BYTES = 2**24
# What each kind of output holds near its start; for a zip, near the start of one of its members.
_MARKS = {
    "model": rb'\A\W*\{.*"format":\s*"logit-lab-model"',
    "project": rb'"format":\s*"logit-lab-project"',
    "report": rb"made with Logit Lab|>Logit Lab<",
    "card": rb'content="Logit Lab card"',
    "file of predictions": rb'\A[^\n]*\bpredicted"?,"?probability|>predicted<.{0,200}>probability',
}


def upload_of(path: Path) -> Upload:
    """A file's name and bytes, if it is within the limit."""
    if path.stat().st_size > MAX_FILE_BYTES:
        limit = f"{MAX_FILE_BYTES / 2**30:g} GB"
        raise InputError(f"{quoted(path.name)} is larger than the limit of {limit}.")
    return Upload(path.name, path.read_bytes())


def check_outputs(outputs: Iterable[tuple[Path | None, str]], inputs: list[Path | None]) -> None:
    """Refuse, before any work, a (path, kind) that would replace anything but its own kind."""
    kinds: dict[Path, str] = {}
    for path, kind in outputs:
        if path is None:
            continue
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {quoted(path.parent)} to write in.")
        if kinds.setdefault(path.resolve(), kind) != kind:
            lost = "another output"
        elif path.exists() and any(map(path.samefile, filter(None, inputs))):
            lost = "an input"
        elif path.is_dir():
            lost = "a folder"
        elif path.is_file() and path.stat().st_size and not _is_of_kind(path, kind):
            lost = f"a file that is not a Logit Lab {kind}"
        else:
            continue
        raise InputError(f"Writing {quoted(path)} would overwrite {lost}. Choose another name.")


def _is_of_kind(path: Path, kind: str) -> bool:
    mark = re.compile(_MARKS[kind], re.DOTALL)
    if not is_zipfile(path):
        with path.open("rb") as file:
            return bool(mark.search(file.read(_HEAD_BYTES)))
    with suppress(BadZipFile, RuntimeError), ZipFile(path) as archive:
        parts = [name for name in archive.namelist() if name.endswith((".xml", ".json"))]
        return any(mark.search(archive.open(name).read(_HEAD_BYTES)) for name in parts)
    return False


def write_all(contents: Mapping[Path, bytes]) -> None:
    """Write each file beside its place, and move them in only once all are on the disk."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            if path.exists() and not path.is_file():  # a pipe or a device
                path.write_bytes(content)
                continue
            target = path.resolve()
            draft = target.with_name(f".logit-lab-{token_hex(8)}")
            drafts[draft] = target
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for draft, path in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from error
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)
