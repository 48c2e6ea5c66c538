"""Target leakage: columns, blanks, words or combinations that give the outcome away."""

from collections.abc import Iterator

import numpy as np

from logit_lab.columns import Labels
from logit_lab.columns.parsed import Items, ParsedColumn, blanks
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.evaluation.thresholds import ThresholdTable
from logit_lab.features.sample import sample_rows
from logit_lab.findings import Finding, Fix, listed, quoted
from logit_lab.modelling.duplicate_rows import chance_of_differing
from logit_lab.modelling.fixes import leave_out
from logit_lab.modelling.training import TrainingRun

_SAMPLE_ROWS = 20_000
# Neighbours in a column's order differ in outcome this much as often as chance, at most, in a leak.
_LEAK_RATIO = 0.03
# A recoded outcome often has a few slips, while a fine measurement can be nearly as sharp.
_CATEGORY_LEAK_RATIO = 0.1
# A mark leaks when this share of the rows that have it are of one class, and half of it has it.
_PURE = 0.97
NEAR_PERFECT = 0.97
# A few columns leak together when they rank nearly perfectly, and the others no better than this.
_ORDINARY, _MOST_TOGETHER = 0.85, 3
_TOO_GOOD = "only known once the outcome is, these scores are too good to be true."


def giveaway_findings(training: TrainingRun, evaluation: Evaluation) -> Iterator[Finding]:
    """Each column that leaks alone; else, for a near-perfect score, the columns behind it."""
    data, outcome = training.data, quoted(training.model.outcome.name)
    rows = np.random.default_rng(0).permutation(data.n)[:_SAMPLE_ROWS]
    labels = data.labels[rows]
    enough = np.sort(np.bincount(labels, minlength=2))[-2] >= 10
    leaks = {
        name: how
        for name, column in data.columns.items()
        if enough and name != training.plan.recipe.group
        if (how := _how_it_leaks(training, name, column, rows, labels))
    }
    if leaks:
        names, it = listed([*map(quoted, leaks)]), "it is" if len(leaks) == 1 else "they are"
        how = next(iter(leaks.values())) if len(leaks) == 1 else "each tells it almost without fail"
        message = f"{names} {'gives' if len(leaks) == 1 else 'give'} away {outcome}: {how}"
        message += f" (a possible leak). If {it} {_TOO_GOOD}"
        yield Finding("outcome-leak", "warning", message, _leave_out(training, list(leaks)))
    elif evaluation.auc and evaluation.auc.value >= NEAR_PERFECT:
        yield from _near_perfect(training, outcome)


def _leave_out(training: TrainingRun, names: list[str]) -> Fix | None:
    return leave_out(*names) if len(training.data.columns) > len(names) else None


def _how_it_leaks(
    training: TrainingRun, name: str, column: ParsedColumn, rows: np.ndarray, labels: np.ndarray
) -> str | None:
    classes = training.model.outcome.classes
    if isinstance(column, Items):
        matrix = training.encoded.values[name][rows] != 0
        empty = np.diff(column.matrix.indptr)[rows] == 0
        if len(classes) == 2 and training.model.encoder.inputs[name].kind == "text":
            counts = np.array([matrix.T @ (labels == k).astype(float) for k in range(2)])
            # A telling word is the point of a text. One that is nearly always right is not.
            if found := _marks_a_class(counts, labels, least_share=0.85):
                word = training.model.encoder.inputs[name].show(found[1])
                return (
                    f"nearly all rows with {word} are {quoted(classes[found[0]])}, and few without"
                )
    else:
        is_category, empty = isinstance(column, Labels), blanks(column)[rows]
        keys = column.codes if isinstance(column, Labels) else column.values
        if _sorts_the_classes(keys[rows], labels, is_category):
            return "on its own it gets almost every row right"
    if empty.any():
        counts = np.array([np.bincount(labels, side) for side in (~empty, empty)]).T
        if found := _marks_a_class(counts, labels, least_share=0.5):
            state = ("filled in", "blank")[found[1]]
            return f"it is {state} for {quoted(classes[found[0]])} rows and almost no others"
        if _filled_by_class(counts):
            return "it is filled in for some classes and blank for the others"
    return None


def _marks_a_class(
    counts: np.ndarray, labels: np.ndarray, least_share: float
) -> tuple[int, int] | None:
    """A class and a mark (a column of `counts`) that much of it has, and almost no other row."""
    totals = np.bincount(labels)[:, None]
    others = counts.sum(axis=0) - counts
    rates = counts / np.maximum(totals, 1)
    # By rates, since among rows of a very common class any mark would look pure.
    purity = rates / (rates + others / np.maximum(len(labels) - totals, 1) + 1e-12)
    is_mark = (rates >= least_share) & (counts >= 10) & (purity >= _PURE) & (others <= 0.1 * counts)
    is_mark &= len(labels) - totals >= 10
    if not is_mark.any():
        return None
    # Of two equal marks, that of the later class, which is the event, is the one to name.
    merits = (rates + 1e-9 * np.arange(len(rates))[:, None]) * is_mark
    label, mark = np.unravel_index(merits.argmax(), counts.shape)
    return int(label), int(mark)


def _filled_by_class(counts: np.ndarray) -> bool:
    filled, blank = counts.T
    fewer = min((blank + filled)[side].sum() for side in (blank > filled, blank <= filled))
    return fewer >= 10 and np.minimum(blank, filled).sum() <= 0.05 * fewer


def _sorts_the_classes(keys: np.ndarray, labels: np.ndarray, is_category: bool) -> bool:
    """Whether shuffled rows, once sorted by the column, stand beside rows of their own class."""
    order = np.argsort(keys, kind="stable")
    changes, counts = np.diff(labels[order]) != 0, np.bincount(labels)
    alike = np.diff(np.nan_to_num(keys[order], nan=1e300)) == 0
    if is_category or np.count_nonzero(~alike) < len(counts):
        changes, needed, ratio = changes[alike], 0, _CATEGORY_LEAK_RATIO
    else:
        needed, ratio = int(np.count_nonzero(counts)) - 1, _LEAK_RATIO
    by_chance = len(changes) * chance_of_differing(labels)
    return len(changes) > len(labels) / 2 and changes.sum() - needed <= ratio * by_chance


def _near_perfect(training: TrainingRun, outcome: str) -> Iterator[Finding]:
    """The columns that move the scores most, and whether the ranking rests on them alone."""
    model, rows = training.model, sample_rows(training.data.n, 2_000)
    moves, labels = (
        dict(model.contributions(training.encoded.take(rows))),
        training.data.labels[rows],
    )
    ranked = sorted(moves, key=lambda name: -np.abs(moves[name]).mean())

    def auc(names: list[str]) -> float:
        if not names:
            return 0.5
        chances = model.family.probabilities(model.average_score + sum(moves[n] for n in names))
        tables = (
            ThresholdTable.of(chances[:, k], labels == k, np.ones(len(rows)))
            for k in np.unique(labels)
        )
        return float(np.mean([table.placements()[table.is_positive].mean() for table in tables]))

    for size in range(2, min(_MOST_TOGETHER, len(ranked) - 1) + 1) if np.ptp(labels) else ():
        if auc(ranked[:size]) >= NEAR_PERFECT > auc(ranked[:1]) and auc(ranked[size:]) < _ORDINARY:
            message = (
                f"Together, {listed([*map(quoted, ranked[:size])])} give away {outcome}: they "
            )
            message += f"get almost every row right (a possible leak). If any is {_TOO_GOOD}"
            yield Finding("outcome-leak", "warning", message, _leave_out(training, ranked[:size]))
            return
    # Texts often say plainly what they are about, and a word that leaks has been looked for.
    if all(model.encoder.inputs[name].kind == "text" for name in ranked[:3]):
        return
    yield Finding(
        "near-perfect",
        "info",
        f"The ranking is nearly perfect, chiefly through {listed([*map(quoted, ranked[:3])])}. The "
        f"classes may truly differ that much. But if a column is {_TOO_GOOD}",
    )
