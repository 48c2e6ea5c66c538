"""A points score as one page to print."""

import math
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from logit_lab.analysis import Analysis
from logit_lab.findings import InputError, quoted
from logit_lab.modelling.card import Card
from logit_lab.reporting.card import blanks_note, card_lines, card_sentences, risk_grid
from logit_lab.reporting.simplicity import card_notes

# In points: the text of a page that fits both A4 and Letter paper.
_WIDTH, _HEIGHT = 515, 700
# In ems, as the template sets them: a column of points and of risks, with its gap; and a line.
_POINTS_COLUMN, _RISKS_COLUMN, _LINE = 21, 11.5, 1.6
_LETTER = 0.58


def card_file(analysis: Analysis) -> bytes:
    """The page of a trained points score, with how well it did."""
    if (card := Card.of(analysis.model)) is None:
        raise InputError("Only a points score has a card. Use --shape points.")
    return card_page(card, card_notes(analysis))


def card_page(card: Card, notes: list[str]) -> bytes:
    """The bytes of an HTML page with no script. `notes` close it."""
    columns = {name: card_lines(card, name) for name in card.terms}
    risks, outcome = risk_grid(card), card.model.outcome
    title = f"Points score for {quoted(outcome.name)} = {quoted(outcome.classes[1])}"
    lead, notes = " ".join(card_sentences(card)), [blanks_note(card), risks.note, *notes]
    blocks = [[name, *dict(lines)] for name, lines in columns.items()]
    totals = list(zip(*risks.columns.values(), strict=True))
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    page = environment.from_string(files(__package__).joinpath("card_page.html").read_text("utf-8"))
    return page.render(
        title=title,
        lead=lead,
        start=None if card.scale.base_score is None else card.scale.start,
        columns=columns,
        risks=totals,
        notes=notes,
        size=_type_size(blocks, len(totals), [title, title, lead, *notes]),
    ).encode(errors="replace")


def _type_size(blocks: list[list[str]], n_risks: int, paragraphs: list[str]) -> float:
    """The largest type, from 10 points down to 5, at which the page should hold everything."""
    for size in (tenths / 10 for tenths in range(100, 49, -2)):
        ems = _WIDTH / size
        across = (ems + 2) // _POINTS_COLUMN
        heights = [_lines(block, ems / across - 5) + 0.4 for block in blocks]
        # A column of the table is never split, so the page's columns can differ by one of them.
        lines = sum(heights) / across + max(heights) * (1 - 1 / across) + 1
        lines += math.ceil(n_risks / ((ems + 1.5) // _RISKS_COLUMN)) + _lines(paragraphs, ems) + 2
        if lines * _LINE * size <= _HEIGHT:
            break
    return size


def _lines(texts: list[str], ems: float) -> int:
    return sum(math.ceil(len(text) * _LETTER / ems) for text in texts)
