"""Cells as their sheet shows them, where that says something else than the stored value."""

import re
from collections.abc import Mapping, Sequence

from logit_lab.reading.values import duration_text

TIME_OF_DAY = "h:mm"
DATE_ORDERS = ("dmy", "mdy")
_BUILT_IN = dict.fromkeys((18, 19, 20, 21), TIME_OF_DAY)
_PADDING = re.compile(r"00+|([A-Za-z]+-?)?00[0-]*0")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?: (.+))?")
_ISO_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")


def style_formats(used: Sequence[int], codes: Mapping[int, str]) -> dict[int, str]:
    """The styles that pad, show only a time or order a date, from each style's number format."""
    patterns = {number: _pattern(code) for number, code in {**_BUILT_IN, **codes}.items()}
    return {style: patterns[number] for style, number in enumerate(used) if patterns.get(number)}


def _pattern(code: str) -> str:
    if "[$-f800]" in code.lower():  # the computer's own long date
        return ""
    code = re.sub(r"\[\$-[^]]*]", "", code.split(";")[0])  # a locale
    fields = re.sub(r'"[^"]*"|\\.|am/pm', "", code.lower())
    if "h" in fields and not re.search(r"[dy\[]", fields):
        return TIME_OF_DAY
    if order := re.match(r"(?:ddd+\W*)?(?:(dd?\W*m+)|m+\W*dd?)\W*y", fields):
        return "dmy" if order[1] else "mdy"
    return padding_of(re.sub(r'["\\]', "", code))


def padding_of(code: str) -> str:
    """The number format if it is an ID's, such as 00000, 000-00-0000 or C0000; or else ""."""
    return code if _PADDING.fullmatch(code) else ""


def as_shown(pattern: str, cell: str) -> str:
    """A cell's text under `TIME_OF_DAY` or a padding."""
    if pattern == TIME_OF_DAY:
        if moment := _ISO_DATE.fullmatch(cell):
            return moment[1] or "00:00:00"
        hours, colon, rest = cell.partition(":")
        return f"{int(hours) % 24:02}:{rest}" if colon and hours.isdecimal() else cell
    if not cell.isdecimal():
        return cell
    prefix, *gaps = pattern.split("0")
    digits = cell.zfill(len(gaps))
    surplus = len(digits) - len(gaps)
    return prefix + digits[:surplus] + "".join(map(str.__add__, digits[surplus:], gaps))


def as_duration(cell: str) -> str:
    """A cell's text, with OpenDocument's PT25H30M00S written 25:30:00."""
    if not (parts := _ISO_DURATION.fullmatch(cell)):
        return cell
    return parts[1] + duration_text(int(parts[2]) * 3600 + int(parts[3]) * 60 + float(parts[4]))
