"""What a column's name says about it."""

import re

_SUBJECT = (
    "patient|pat|subject|subj|participant|respondent|person|individual|customer|cust|client|user"
    "|member|student|pupil|child|employee|animal|mouse|site|school|hospital|clinic|cent(er|re)"
    "|cluster"
)
_ENTITY = rf"{_SUBJECT}|household|hh|family|account|doctor|teacher|store|village|firm|company"
_NUMBER_WORD = r"(no|nr|num|number|nummer|code|key)"
# Such as "cid" for a class, but not the words "bid" and "kid".
_SHORT_ID = "[cfhpsu]?id"
_PATTERNS = {
    "id": rf"id .*|(.* )?({_SHORT_ID}|identifier)|({_ENTITY}) ?(id|{_NUMBER_WORD}|#)",
    # An ID's name if the cells all differ.
    "index": rf"(.* )?(#|{_NUMBER_WORD})|\w+(nr|nummer)|index|idx|obs|case|row ?(num(ber)?|names?)?"
    rf"|serial|[编序学]号|番号|{_SUBJECT}",
    # A measurement, even if its values happen to look like IDs.
    "quantity": r".*(time(stamp)?\b|\b(date|year|age|score|price|amount|revenue|sales|income|salary"
    r"|budget|cost|value|population|balance|assets|gdp|volume|total)\b).*",
    # A person or site, whose rows are alike: "patient", "school_id", "cid", not "product_id".
    "group": rf"{_SUBJECT}|(.* )?({_ENTITY}) ?(id|{_NUMBER_WORD})|id ({_ENTITY})"
    rf"|([a-z] )?{_SHORT_ID}",
    "personal": rf"(({_SUBJECT}|first|last|full|sur|given|family|nick|vor|nach) ?)?name"
    r"|姓名|氏名|(.* )?(e ?mail|(tele)?phone|address)( number| no)?",
    "postcode": r"(.* )?(zip ?\d?|plz|(zip|post|postal|pin) ?code|postleitzahl|cep"
    r"|(code|c[oó]digo) postal)|邮编|郵便番号",
    "birth": r".*(birth|\b(dob|born)\b|geburt|naissance|nacimiento).*",
    "date": r".*(\b(date|datum|fecha|dob|dt)\b|date$|日期).*"
    r"|(joined|created|opened|born)( at| on)?",
}


_COMPILED = {topic: re.compile(pattern) for topic, pattern in _PATTERNS.items()}
_HUMP, _WORD = re.compile(r"(?<=[a-z])(?=[A-Z])"), re.compile(r"[^\W_]+|#")


def heading_words(name: str) -> str:
    """A heading as lower-case words with single spaces: `PatientID` gives "patient id"."""
    return " ".join(_WORD.findall(_HUMP.sub(" ", name).lower()))


def suggests(name: str, topic: str) -> bool:
    """Whether a heading's words fit the pattern of a topic, such as "date" or "postcode"."""
    return _COMPILED[topic].fullmatch(heading_words(name)) is not None
