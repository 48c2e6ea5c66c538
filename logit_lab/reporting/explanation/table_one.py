"""The columns described class by class: a paper's first table."""

from collections.abc import Iterator

import numpy as np

from logit_lab.columns import Numbers
from logit_lab.features.terms import SparseBlock
from logit_lab.findings import quoted
from logit_lab.inference.interpretation import Interpretation
from logit_lab.reporting.explanation.blocks import Block
from logit_lab.reporting.explanation.wording import number_text
from logit_lab.reporting.grid import Grid

_MOST_CLASSES = 10


def by_outcome_grid(fitted: Interpretation, blocks: list[Block]) -> Grid:
    """Counts, means and quartiles of each column, for all rows and for each class."""
    data = fitted.training.data
    counts = np.bincount(data.labels)
    labels = np.sort(np.argsort(-counts, kind="stable")[:_MOST_CLASSES])
    groups = {f"All rows ({data.n:,})": np.arange(data.n)}
    for label in labels:
        name = f"{fitted.classes[label]} (n = {counts[label]:,})"
        groups[name] = np.flatnonzero(data.labels == label)
    rows = [
        (block.title, level, *cells)
        for block in blocks
        if len(block.columns) == 1
        for level, cells in _describe(fitted, block, list(groups.values()))
    ]
    names = ["Column", "Level", *groups]
    columns = {name: [row[i] for row in rows] for i, name in enumerate(names)}
    note = "Counts come with their share of the class."
    note += " Sampling weights are not applied here." * (data.weights is not None)
    note += f" Only the {len(labels)} largest classes are shown." * (len(labels) < len(counts))
    title = f"The columns by {quoted(fitted.model.outcome.name)}"
    return Grid(title, columns, dict.fromkeys(groups, ""), note)


def _describe(
    fitted: Interpretation, block: Block, groups: list[np.ndarray]
) -> Iterator[tuple[str, list[str]]]:
    name, term = block.columns[0], block.terms[0]
    prepared, raw = fitted.encoded.values[name], fitted.training.data.columns[name]

    def shares(counts: list) -> list[str]:
        return [f"{n:,} ({n / len(rows):.1%})" for n, rows in zip(counts, groups, strict=True)]

    if block.is_category:
        size = len(block.indices)
        if fitted.is_imputed(name):
            prepared = np.where(fitted.training.data.missing[name], size, prepared)
        tallies = [np.bincount(prepared[rows], minlength=size + 1) for rows in groups]
        for line in block.lines:
            yield line.label, shares([tally[line.index - block.indices[0]] for tally in tallies])
        if fitted.is_imputed(name):
            yield "blank", shares([tally[size] for tally in tallies])
    elif isinstance(term, SparseBlock):
        own = block.indices - fitted.encoder.spans[term].start
        present = prepared[:, own].toarray()[:, 0] != 0
        label = block.lines[0].label if block.name == name else "not 0"
        yield label, shares([present[rows].sum() for rows in groups])
    elif isinstance(raw, Numbers):
        input = fitted.encoder.inputs[name]
        known = [values[~np.isnan(values)] for values in (raw.values[rows] for rows in groups)]
        is_date = input.kind == "date"

        def text(value: float) -> str:
            return input.show(value) if is_date else number_text(value, 4)

        def quartiles(x: np.ndarray) -> str:
            return "{} ({} to {})".format(*map(text, np.quantile(x, [0.5, 0.25, 0.75])))

        if is_flag := ((known[0] == 0) | (known[0] == 1)).all():
            yield "1", shares([int(x.sum()) for x in known])
        elif not is_date:
            means = [
                f"{text(x.mean())} ({text(x.std(ddof=1))})" if len(x) > 1 else "" for x in known
            ]
            yield "mean (SD)", means
        if not is_flag:
            yield "median (quartiles)", [quartiles(x) if len(x) else "" for x in known]
        if len(known[0]) < len(groups[0]):
            n_blank = [len(rows) - len(x) for rows, x in zip(groups, known, strict=True)]
            yield "blank", shares(n_blank)
