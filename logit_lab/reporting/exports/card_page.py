"""A points score as one page to print."""

from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from logit_lab.analysis import Analysis
from logit_lab.findings import InputError, quoted
from logit_lab.modelling.card import Card
from logit_lab.reporting.card import card_grid, card_lines, card_sentences, risk_grid
from logit_lab.reporting.simplicity import card_notes

# Past this many lines of points, the type shrinks so that the page still holds them.
_ROOMY_LINES = 62
_LINE_LETTERS = 36


def card_file(analysis: Analysis) -> bytes:
    """The page of a trained points score, with how well it did."""
    if (card := Card.of(analysis.model)) is None:
        raise InputError("Only a points score has a card. Use --shape points.")
    return card_page(card, card_notes(analysis))


def card_page(card: Card, notes: list[str]) -> bytes:
    """The bytes of an HTML page with no script. `notes` close it."""
    columns = {name: card_lines(card, name) for name in card.terms}
    texts = [text for name, lines in columns.items() for text in (name, *dict(lines))]
    lines = sum(1 + len(text) // _LINE_LETTERS for text in texts) + len(columns) / 2
    risks, outcome = risk_grid(card), card.model.outcome
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    page = environment.from_string(files(__package__).joinpath("card_page.html").read_text("utf-8"))
    return page.render(
        title=f"Points score for {quoted(outcome.name)} = {quoted(outcome.classes[1])}",
        lead=" ".join(card_sentences(card)),
        start=None if card.scale.base_score is None else card.scale.start,
        columns=columns,
        risks=list(zip(*risks.columns.values(), strict=True)),
        notes=[card_grid(card).note, risks.note, *notes],
        size=round(
            10 * min((_ROOMY_LINES / (lines + len(risks.columns["Total"]) / 3)) ** 0.5, 1), 1
        ),
    ).encode(errors="replace")
