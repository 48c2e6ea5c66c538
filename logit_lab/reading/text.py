"""From bytes in any encoding to UTF-8."""

import codecs
import re

import chardet

from logit_lab.findings import Finding, quoted
from logit_lab.reading.request import Request

_NOT_A_TABLE = "not a table. Logit Lab reads CSV, Excel, OpenDocument, SPSS, Stata and svmlight."
_MARKUP = re.compile(
    rb'\s*(?:(?P<JSON>\[?\s*\{\s*"|\[\s*\[)|(?P<HTML>(?i:<!doctype|<html|<table))|(?P<XML><\?xml))'
)


def to_utf8(data: bytes, request: Request) -> tuple[bytes, str, list[Finding]]:
    """The text, Python's name for the encoding that it was in, and any doubts about that."""
    plain = data.isascii()
    detected = chardet.detect(
        data,
        max_bytes=2**12 if plain else len(data),
        prefer_superset=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
    )
    encoding = request.options.encoding or detected["encoding"]
    if not encoding:
        mime = detected["mime_type"] or ""
        what = "a PDF" if "pdf" in mime else "a picture" if "image" in mime else "binary data"
        raise request.error(f"is {what}, {_NOT_A_TABLE}")
    try:
        encoding = codecs.lookup(encoding).name.removesuffix("-sig")
        if plain and encoding in ("utf-8", "cp1252"):
            encoding = request.options.encoding or "utf-8"
        else:
            data = data.decode(encoding, "replace").encode(errors="replace")
    except (LookupError, ValueError):
        raise request.error(f"cannot be read in the encoding {quoted(encoding)}.") from None
    data = data.removeprefix(codecs.BOM_UTF8)
    if markup := _MARKUP.match(data[:1000]):
        raise request.error(f"is {markup.lastgroup} text, {_NOT_A_TABLE}")
    return data, encoding, [] if plain else _encoding_findings(data, encoding, request)


def _encoding_findings(text: bytes, encoding: str, request: Request) -> list[Finding]:
    """An older encoding can only be guessed, but one word shows the user whether it was right."""
    advice = "choose another encoding, or save the file as CSV UTF-8."
    if not encoding.startswith("utf") and not request.options.encoding:
        start = max(0, next(re.finditer(rb"[\x80-\xff]|$", text)).start() - 20)
        nearby = text[start : start + 80].decode(errors="ignore")
        word = next((word for word in re.split(r'[\s,;|"]', nearby) if not word.isascii()), "")
        message = f"The text was read as {encoding}. If {quoted(word)} looks wrong, {advice}"
        return [Finding("guessed-encoding", "info", message)]
    if (first := text.find("\ufffd".encode())) >= 0:
        line = text.count(b"\n", 0, first) + 1
        message = f"Some characters are unreadable, first in line {line}. To mend that, {advice}"
        return [Finding("unreadable-characters", "warning", message)]
    return []
