"""From bytes in any encoding to UTF-8."""

import codecs
import re

import chardet

from logit_lab.findings import Finding, quoted
from logit_lab.reading.request import Request

_SAVE_AGAIN = "Open it in Excel or LibreOffice, and save it as an xlsx workbook or as CSV."
_PROLOG = rb"(?is)\s*+(?:<\?xml[^>]*>\s*+|<!--.*?-->\s*+)*+"
_WEB_PAGE = _PROLOG + rb"(?:<(?:!doctype html|html|head|body|meta|style|table|div)\b|MIME-Version:)"
# How a file opens, what it then is, and the way forward if pasting is not the way.
_OTHER_FORMATS = (
    (_PROLOG + rb"<(?:!doctype )?svg\b", "an SVG picture", ""),
    (_WEB_PAGE + rb".*<t[dh]\b", "a web page (HTML)", _SAVE_AGAIN),
    (_WEB_PAGE, "a web page (HTML)", "If it came from a link, download the file itself."),
    (rb"(?s)\s*<\?xml.*office:spreadsheet", "XML text", _SAVE_AGAIN),
    (rb"(?i)\s*<(?:\?xml|!doctype)", "XML text", "Export its data as CSV."),
    (rb'\s*(?:\[?\s*\{\s*"|\[\s*\[)', "JSON text", "Export its data as CSV."),
    (rb"\{\\rtf", "a document", ""),
    (rb"RD[AXB]\d\n[AXB]\n|X\n\0\0\0[\x02\x03]", "R's own data", "In R, save it with write.csv."),
    (rb"SQLite format 3\0", "a database", "Export one of its tables as CSV."),
    (rb"7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd", "an archive", "Unpack it first."),
)


def to_utf8(data: bytes, request: Request) -> tuple[bytes, str, list[Finding]]:
    """The text, Python's name for the encoding that it was in, and any doubts about that."""
    _refuse_other_formats(data, request)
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
        raise request.not_a_table(what)
    try:
        encoding = codecs.lookup(encoding).name.removesuffix("-sig")
        if plain and encoding in ("utf-8", "cp1252"):
            encoding = request.options.encoding or "utf-8"
        else:
            data = data.decode(encoding, "replace").encode(errors="replace")
    except (LookupError, ValueError):
        raise request.error(f"cannot be read in the encoding {quoted(encoding)}.") from None
    data = data.removeprefix(codecs.BOM_UTF8)
    _refuse_other_formats(data, request)  # now that a BOM or UTF-16 no longer hides them
    return data, encoding, [] if plain else _encoding_findings(data, encoding, request)


def _refuse_other_formats(data: bytes, request: Request) -> None:
    opening = data[: 2**16]
    for pattern, what, advice in _OTHER_FORMATS:
        if re.match(pattern, opening):
            raise request.not_a_table(what, advice)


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
