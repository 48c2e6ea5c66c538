"""What a column's name says about it."""

import re

_WHO_OR_WHERE = (
    "patient|pat|subject|subj|participant|respondent|person|individual|customer|cust|client|user"
    "|member|student|pupil|child|employee|animal|mouse|site|school|hospital|clinic|cent(er|re)"
    "|cluster"
)
_HOLDER = rf"{_WHO_OR_WHERE}|household|hh|family|account|doctor|teacher|store|village|firm|company"
_ENDS_IN_ID = re.compile(r"^id |(id|identifier)$")
_ORDINARY_WORD = re.compile(
    r"\b(\w*(aid|valid|acid|[^u ]oid|fluid|liquid|solid|lipid|covid|hybrid|rapid|humid|morbid|grid)"
    r"|[bdklmr]id|madrid|pyramid|(max|min)bid)$"
)
_NUMBER_WORD = r"(no|nr|num|number|nummer|code|key)"
_NUMBERED = "case|record|sample|order|invoice|ticket|policy|serial|transaction|kunden|personal"


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower()))


def names_id(name: str) -> bool:
    """ "id", "PassengerId", "customer no", but not "paid" or "uric acid"."""
    words = _words(name)
    if _ENDS_IN_ID.search(words):
        return not _ORDINARY_WORD.search(words)
    return bool(re.fullmatch(rf"({_HOLDER}|{_NUMBERED}) ?({_NUMBER_WORD}|#)", words))


def may_name_id(name: str) -> bool:
    """A name that is an ID's if the cells all differ."""
    pattern = (
        rf"#|{_NUMBER_WORD}|index|idx|obs|case|row ?(num(ber)?|names?)?|serial|[编序学]号|番号"
    )
    return bool(re.fullmatch(rf"{pattern}|{_WHO_OR_WHERE}|.* (no|nr|code|key|#)", _words(name)))


def names_nothing(name: str) -> bool:
    """What pandas and readr call the row numbers of a file that they read back."""
    return bool(re.fullmatch(r"Unnamed: 0(\.\d)?|\.\.\.1|level_0", name))


def names_quantity(name: str) -> bool:
    """A measurement, even if its values happen to look like IDs."""
    pattern = (
        r"time(stamp)?\b|\b(date|year|age|score|price|amount|revenue|sales|income|salary|budget|cost|value"
        r"|population|balance|assets|gdp|volume|total)\b"
    )
    return bool(re.search(pattern, _words(name)))


def names_group(name: str) -> bool:
    """A person or site, whose rows are alike: "patient", "school_id", "cid", not "product_id"."""
    words = _words(name)
    pattern = rf"({_WHO_OR_WHERE})|(.* )?({_HOLDER}) ?(id|{_NUMBER_WORD})|id ({_HOLDER})|[a-z]? ?id"
    return bool(re.fullmatch(pattern, words)) and not _ORDINARY_WORD.search(words)


def names_personal_detail(name: str) -> bool:
    pattern = (
        rf"(({_WHO_OR_WHERE}|first|last|full|sur|given|family|nick|vor|nach) ?)?name|姓名|氏名"
        r"|(.* )?(e ?mail|(tele)?phone|address)( number| no)?"
    )
    return bool(re.fullmatch(pattern, _words(name)))


def names_postcode(name: str) -> bool:
    pattern = (
        r"(.* )?(zip ?\d?|plz|(zip|post|postal|pin) ?code|postleitzahl|(code|c[oó]digo) postal|cep)"
        r"|邮编|郵便番号"
    )
    return bool(re.fullmatch(pattern, _words(name)))


def names_birth(name: str) -> bool:
    return bool(re.search(r"birth|\b(dob|born)\b|geburt|naissance|nacimiento", _words(name)))


def names_date(name: str) -> bool:
    pattern = r"\b(date|datum|fecha|dob|dt)\b|date$|日期|^(joined|created|opened|born)( at| on)?$"
    return bool(re.search(pattern, _words(name)))
