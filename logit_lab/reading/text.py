"""From bytes in any encoding to UTF-8."""

import re

import chardet

from logit_lab.findings import Finding, quoted
from logit_lab.reading.request import Request

# For a page to offer. Any name that Python knows is accepted.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "windows-1252": "Western European",
    "mac-roman": "Western European (old Mac)",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_NOT_A_TABLE = "not a table. Logit Lab reads CSV, Excel, OpenDocument, SPSS, Stata and svmlight."
_MARKUP = re.compile(
    rb'\s*(?:(?P<JSON>\[?\s*\{\s*"|\[\s*\[)|(?P<HTML>(?i:<!doctype|<html|<table))|(?P<XML><\?xml))'
)


def to_utf8(data: bytes, request: Request) -> tuple[bytes, str, list[Finding]]:
    """The text, the encoding that it was in, and a warning if some of it was unreadable."""
    plain = data.isascii()
    detected = chardet.detect(
        data,
        max_bytes=2**12 if plain else len(data),
        prefer_superset=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
    )
    encoding = (request.options.encoding or detected["encoding"] or "").lower()
    if not encoding:
        mime = detected["mime_type"] or ""
        what = "a PDF" if "pdf" in mime else "a picture" if "image" in mime else "binary data"
        raise request.refusal(f"is {what}, {_NOT_A_TABLE}")

    notes = []
    if plain and encoding in ("utf-8", "windows-1252"):
        encoding = "utf-8"
    else:
        try:
            data = data.decode(encoding, "replace").lstrip("\ufeff").encode(errors="replace")
        except (LookupError, ValueError):
            raise request.refusal(f"cannot be read in the encoding {quoted(encoding)}.") from None
        if (first := data.find("\ufffd".encode())) >= 0:
            line = data.count(b"\n", 0, first) + 1
            message = (
                f"Some characters could not be read as {encoding} and show as \ufffd, first in "
                f"line {line}. Choose another encoding, or save the file as CSV UTF-8."
            )
            notes.append(Finding("unreadable-characters", "warning", message))
    if markup := _MARKUP.match(data[:1000]):
        raise request.refusal(f"is {markup.lastgroup} text, {_NOT_A_TABLE}")
    return data, encoding.removesuffix("-sig"), notes
