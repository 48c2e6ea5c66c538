"""The natural order of labels: bands of numbers, rating scales, months and weekdays."""

import re
from collections.abc import Callable, Iterator, Sequence

Rank = tuple[float, float]

# Steps from first to last, with the words for one step joined by bars.
_LADDERS = (
    "none|no,very low|lowest,low|lower|mild|light|minor,lower middle|below average,"
    "medium|middle|mid|med|moderate|average|normal|intermediate,upper middle|above average,"
    "high|higher|upper|severe|heavy|major,very high|highest|very severe|critical|extreme",
    "xs|tiny|very small,s|small|short,m|medium,l|large|big|long,xl|huge|very large,xxl",
    "terrible|very poor|very bad,poor|bad,fair|average|ok|neutral,good,very good,excellent",
    "much worse,worse,same|about the same|unchanged,better,much better",
    "never,rarely|seldom,occasionally,sometimes,often|frequently,very often|usually,always",
    "never,yearly|annually,quarterly,monthly,weekly,daily",
    "too little|too low,about right,too much|too high",
    "none|zero,one|first,two|second,three|third,four|fourth,five|fifth",
    "sehr niedrig,niedrig|gering,mittel,hoch,sehr hoch",
    "bajo|baja|baixo|baixa|faible|bas,medio|media|médio|média|moyen,alto|alta|élevé|haut",
    "低,中,高",
    "monday|mon,tuesday|tue|tues,wednesday|wed,thursday|thu|thur|thurs,friday|fri,saturday|sat,"
    "sunday|sun",
    "montag|lundi|lunes,dienstag|mardi|martes,mittwoch|mercredi|miércoles,donnerstag|jeudi|jueves,"
    "freitag|vendredi|viernes,samstag|samedi|sábado,sonntag|dimanche|domingo",
    "january|jan|januar|janvier|enero,february|feb|februar|février|febrero,"
    "march|mar|märz|mars|marzo,april|apr|avril|abril,may|mai|mayo,june|jun|juni|juin|junio,"
    "july|jul|juli|juillet|julio,august|aug|août|agosto,september|sep|sept|septembre|septiembre,"
    "october|oct|oktober|octobre|octubre,november|nov|novembre|noviembre,"
    "december|dec|dezember|décembre|diciembre",
)
_STEPS = [
    {word: (step, 0) for step, words in enumerate(ladder.split(",")) for word in words.split("|")}
    for ladder in _LADDERS
]
_STEP_WORDS = {word for steps in _STEPS for word in steps}
_BAND = re.compile(
    r"(?P<below>(?:[<≤]=?|under|below|less than|fewer than|up to) ?)?"
    r"(?P<above>(?:[>≥]=?|over|above|more than|at least) ?)?[(\[]?[$€£]? ?"
    r"(?P<number>-?(?:\d{1,3}(?:[,.]\d{3})+(?!\d)|\d+(?:[.,]\d+)?))(?P<thousands>k\b)?"
    r"(?P<rest>.*)"
)
_RANGE = re.compile(r"[^\d]{0,8}(?:[-—~,]| to | bis ) ?[$€£<]?-?\d+(?:[.,]\d+)*(?P<thousands>k\b)?")
_DEGREES = {
    **dict.fromkeys(("extremely", "completely", "totally"), 5),
    **dict.fromkeys(("strongly", "very", "highly"), 4),
    **dict.fromkeys(("somewhat", "moderately", "fairly", "mostly", "quite", "tend to"), 2),
    **dict.fromkeys(("slightly", "a little"), 1),
    **{"": 3, "not very": -1, "not so": -1, "not": -3, "not at all": -5},
}
_GRADED = re.compile(rf"(?:({'|'.join(sorted(filter(None, _DEGREES), key=len)[::-1])}) )?(\w+)")
_QUALIFIED = re.compile(rf"(?:{'|'.join(filter(None, _DEGREES))}) |dis|un|in|im")
_NEUTRAL = re.compile(r"neutral|neither .*|undecided")
# Beside a scale there may be this many other answers, such as "don't know".
_MOST_OFF_SCALE = 2
_MOST_LEVELS = 100


def natural_order(keys: Sequence[str]) -> list[str]:
    """The label keys that lie on one scale, from first to last; none if there is no such scale."""
    best: dict[str, Rank] = {}
    for rank in _scales(keys) if 2 <= len(keys) <= _MOST_LEVELS else ():
        ranks = {key: found for key in keys if (found := rank(key)) is not None}
        if len(set(ranks.values())) == len(ranks) > len(best):
            best = ranks
    enough = len(best) == len(keys) or len(best) >= max(3, len(keys) - _MOST_OFF_SCALE)
    return sorted(best, key=best.__getitem__) if enough else []


def _scales(keys: Sequence[str]) -> Iterator[Callable[[str], Rank | None]]:
    """Each scale that the keys might lie on, as a function from a key to its rank."""
    bands = filter(None, map(_BAND.fullmatch, keys))
    if any(_side(band) or _RANGE.match(band["rest"]) for band in bands):
        yield _band_rank
    plain = {key: key.replace("-", " ").replace("_", " ") for key in keys}
    for steps in _STEPS if not _STEP_WORDS.isdisjoint(plain.values()) else ():
        yield {key: steps.get(words) for key, words in plain.items()}.get
    if len(keys) < 3 or not any(map(_QUALIFIED.match, plain.values())):
        return
    if graded := {key: found for key in keys if (found := _GRADED.fullmatch(plain[key]))}:
        stems = [found[2] for found in graded.values()]
        stem = max(stems, key=lambda stem: sum(bool(_sign(word, stem)) for word in stems))
        ranks: dict[str, Rank] = {key: (0, 0) for key in keys if _NEUTRAL.fullmatch(plain[key])}
        for key, found in graded.items():
            if sign := _sign(found[2], stem):
                ranks[key] = (sign * _DEGREES[found[1] or ""], 0)
        yield ranks.get


def _sign(word: str, stem: str) -> int:
    """1 for the stem itself, −1 for its opposite, as "disagree" is of "agree", and else 0."""
    return (word == stem) - (word in (f"dis{stem}", f"un{stem}", f"in{stem}", f"im{stem}"))


def _side(band: re.Match[str]) -> int:
    """−1 for a band that is open below, 1 for one open above, and else 0."""
    rest = band["rest"]
    below = band["below"] or re.search(r"(or|and) (less|fewer|under|below|younger)", rest)
    above = band["above"] or re.search(r"\+|(or|and) (more|over|above|older|up)", rest)
    return bool(above) - bool(below)


def _band_rank(key: str) -> Rank | None:
    if not (band := _BAND.fullmatch(key)):
        return (-float("inf"), 0) if key in ("none", "never") else None
    number = float(re.sub(r"[,.](?=\d{3}(?!\d))", "", band["number"]).replace(",", "."))
    upper = _RANGE.match(band["rest"])
    if band["thousands"] or (upper and upper["thousands"] and number < 1000):
        number *= 1000
    # "Less than 6 months" comes before "1-2 years".
    period = re.search(r"minute|hour|day|week|month|year", band["rest"])
    days = {"minute": 1 / 1440, "hour": 1 / 24, "week": 7, "month": 365 / 12, "year": 365}
    return number * days.get(period[0] if period else "", 1), _side(band) or 0.5 * bool(upper)
