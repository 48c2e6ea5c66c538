"""What a column's name says about it."""

import re

_SUBJECT = (
    "patient|pat|subject|subj|participant|respondent|person|individual|customer|cust|client|user"
    "|member|student|pupil|child|employee|animal|mouse|site|school|hospital|clinic|cent(er|re)"
    "|cluster"
)
_ENTITY = rf"{_SUBJECT}|household|hh|family|account|doctor|teacher|store|village|firm|company"
# Words that only happen to end in "id".
_ORDINARY_WORD = re.compile(
    r"\b(\w*(aid|valid|acid|[^u ]oid|fluid|liquid|solid|lipid|covid|hybrid|rapid|humid|morbid|grid)"
    r"|[bdklmr]id|madrid|pyramid|(max|min)bid)$"
)
_NUMBER_WORD = r"(no|nr|num|number|nummer|code|key)"
_NUMBERED = "case|record|sample|order|invoice|ticket|policy|serial|transaction|kunden|personal"
_PATTERNS = {
    "id": rf"id .*|.*(id|identifier)|({_ENTITY}|{_NUMBERED}) ?({_NUMBER_WORD}|#)",
    # An ID's name if the cells all differ.
    "index": rf"#|{_NUMBER_WORD}|index|idx|obs|case|row ?(num(ber)?|names?)?|serial|[编序学]号|番号"
    rf"|{_SUBJECT}|.* (no|nr|code|key|#)",
    # A measurement, even if its values happen to look like IDs.
    "quantity": r".*(time(stamp)?\b|\b(date|year|age|score|price|amount|revenue|sales|income|salary"
    r"|budget|cost|value|population|balance|assets|gdp|volume|total)\b).*",
    # A person or site, whose rows are alike: "patient", "school_id", "cid", not "product_id".
    "group": rf"{_SUBJECT}|(.* )?({_ENTITY}) ?(id|{_NUMBER_WORD})|id ({_ENTITY})|[a-z]? ?id",
    "personal": rf"(({_SUBJECT}|first|last|full|sur|given|family|nick|vor|nach) ?)?name"
    r"|姓名|氏名|(.* )?(e ?mail|(tele)?phone|address)( number| no)?",
    "postcode": r"(.* )?(zip ?\d?|plz|(zip|post|postal|pin) ?code|postleitzahl|cep"
    r"|(code|c[oó]digo) postal)|邮编|郵便番号",
    "birth": r".*(birth|\b(dob|born)\b|geburt|naissance|nacimiento).*",
    "date": r".*(\b(date|datum|fecha|dob|dt)\b|date$|日期).*"
    r"|(joined|created|opened|born)( at| on)?",
}


def suggests(name: str, topic: str) -> bool:
    """Whether a heading's words fit the pattern of a topic, such as "date" or "postcode"."""
    words = " ".join(re.findall(r"[^\W_]+|#", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower()))
    if not re.fullmatch(_PATTERNS[topic], words):
        return False
    return topic not in ("id", "group") or not _ORDINARY_WORD.search(words)
