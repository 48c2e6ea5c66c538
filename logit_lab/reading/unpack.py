"""Opens gzip files and zip files of one member, in memory and within the size limit."""

import gzip
import zlib
from io import BytesIO
from pathlib import PurePosixPath
from typing import IO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, BadZipFile, ZipFile

from logit_lab.findings import listed, quoted
from logit_lab.reading.request import Request

ZIP = b"PK\x03\x04"
# zipfile raises the last two for a garbled name and a garbled version number.
ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, UnicodeDecodeError, NotImplementedError)
_GZIP = b"\x1f\x8b"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_ENCRYPTED = 1
_COMPRESSIONS = (ZIP_STORED, ZIP_DEFLATED, ZIP_BZIP2, ZIP_LZMA)
_UNPACKED = " once unpacked"


def unpack(data: bytes, request: Request) -> bytes:
    """The file inside. A workbook, which is a zip file too, comes back as it is."""
    if data.startswith(_GZIP):
        with request.opening("a gzip file", gzip.BadGzipFile, *ZIP_ERRORS):
            data = _read(gzip.GzipFile(fileobj=BytesIO(data)), request)  # type: ignore[arg-type]
    for _ in range(2):  # a zipped workbook is a zip file in a zip file
        if data.startswith(ZIP):
            data = _unzip(data, request)
    return data


def _unzip(data: bytes, request: Request) -> bytes:
    with request.opening("a workbook or zip file", *ZIP_ERRORS), ZipFile(BytesIO(data)) as archive:
        request.check_size(sum(member.file_size for member in archive.infolist()), _UNPACKED)
        names = archive.namelist()
        if any(member.header_offset < 0 for member in archive.infolist()):
            raise BadZipFile("bytes are missing")
        if any(member.flag_bits & _ENCRYPTED for member in archive.infolist()):
            raise request.locked()
        if any(member.compress_type not in _COMPRESSIONS for member in archive.infolist()):
            raise request.error("is packed in a way that Logit Lab cannot undo. Unzip it first.")
        if "encrypted-package" in names:
            raise request.locked()
        kind = archive.read("mimetype") if "mimetype" in names else b"spreadsheet"
        if _WORKBOOK_PARTS.intersection(names) and b"spreadsheet" in kind:
            return data
        if "[Content_Types].xml" in names or "mimetype" in names:
            raise request.not_a_table("a document")
        if "Index/Document.iwa" in names:
            raise request.error("is an Apple Numbers or Pages file. Export it to Excel or CSV.")
        # macOS adds hidden files to every archive.
        files = [n for n in names if n[-1] != "/" and not PurePosixPath(n).name.startswith(".")]
        if len(files) != 1:
            held = listed([quoted(name) for name in files]) or "no file"
            raise request.error(f"holds {held}. Unzip it and choose one file.")
        with archive.open(files[0]) as stream:
            return _read(stream, request)


def _read(stream: IO[bytes], request: Request) -> bytes:
    unpacked = BytesIO()
    while block := stream.read(2**20):
        unpacked.write(block)
        request.check_size(unpacked.tell(), _UNPACKED)
    return unpacked.getvalue()
