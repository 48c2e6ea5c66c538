"""Two models side by side, and which is better."""

from collections.abc import Sequence

from logit_lab.comparison import Comparison
from logit_lab.findings import counted, listed, quoted
from logit_lab.modelling.model import Model
from logit_lab.reporting.description import METHOD_NAMES, changed_settings, testing_phrase
from logit_lab.reporting.explanation.wording import result_text
from logit_lab.reporting.grid import P_VALUE, Grid
from logit_lab.reporting.validation.scores import recalibration_sentence, set_the_level


def comparison_sentence(comparison: Comparison, names: Sequence[str]) -> str:
    """Which model is better, or that the data cannot tell."""
    auc, loss = comparison.auc, comparison.log_loss
    ranks = names[auc.estimate.value < 0] if auc and auc.p < 0.05 else None
    fits = names[loss.estimate.value > 0] if loss.p < 0.05 else None
    ranking = f"{quoted(ranks)} ranks rows better"
    closer = f"probabilities of {quoted(fits)} are closer"
    if ranks and ranks == fits:
        verdict = f"{quoted(ranks)} is better, both in ranking rows and in its probabilities."
    elif ranks and fits:
        verdict = f"{ranking}, but the {closer}."
    elif ranks:
        verdict = f"{ranking}. The data cannot tell whose probabilities are closer."
    elif fits:
        verdict = f"The {closer}. The data cannot tell which ranks rows better."
    else:
        verdict = "The data cannot tell which model is better, so prefer the simpler one."
    seen = [
        quoted(n) for n, each in zip(names, comparison.evaluations, strict=True) if each.share_seen
    ]
    if seen:
        verdict += f" But these rows flatter {listed(seen)}, having been used in training."
    tested = zip(names, comparison.models, comparison.evaluations, strict=True)
    if levelled := [quoted(name) for name, model, rows in tested if set_the_level(model, rows)]:
        verdict += f" These rows set the level of {listed(levelled)}, which flatters it."
    return verdict


def likelihood_ratio_sentence(comparison: Comparison) -> str:
    """The test of the terms that only the larger model has, if it applies."""
    if (test := comparison.likelihood_ratio) is None:
        return ""
    verdict = "add more than chance would" if test.p < 0.05 else "add no more than chance could"
    return (
        f"On the training rows, the larger model's extra terms {verdict} (likelihood-ratio test: "
        f"{result_text(test)})."
    )


def differences_grid(comparison: Comparison, names: Sequence[str]) -> Grid:
    """Each model's scores, and their paired differences."""
    first, second = comparison.evaluations
    rows = [
        ("Ranking (AUC), higher is better", first.auc, second.auc, comparison.auc),
        (
            "Probability error (log-loss), lower is better",
            first.log_loss,
            second.log_loss,
            comparison.log_loss,
        ),
    ]
    lines = [
        (
            name,
            a.value,
            b.value,
            gap.estimate.value,
            f"{gap.estimate.low:z.3f} to {gap.estimate.high:z.3f}",
            gap.p,
        )
        for name, a, b, gap in rows
        if a and b and gap
    ]
    titles = ["Score", *_titles(names), "Difference", "95% interval", "p"]
    formats = dict(zip(titles[1:], [".3f", ".3f", "+z.3f", "", P_VALUE], strict=True))
    note = f"Both were tested on the same {counted(first.n, 'row')}, by {testing_phrase(first)}."
    if comparison.n_dropped:
        note += (
            f" Left out of both: {counted(comparison.n_dropped, 'row')} that only one could use."
        )
    columns = dict(zip(titles, zip(*lines, strict=True), strict=True))
    return Grid("Scores side by side", columns, formats, note)


def settings_grid(comparison: Comparison, names: Sequence[str]) -> Grid | None:
    """What differs in how the two were made; None if nothing does."""
    one, other = comparison.models
    first, second = _settings(one, other), _settings(other, one)
    keys = [key for key in first | second if first.get(key) != second.get(key)]
    if not keys:
        return None
    cells = ([each.get(key, "the default") for key in keys] for each in (first, second))
    columns = {
        "Setting": [key.capitalize() for key in keys],
        **dict(zip(_titles(names), cells, strict=True)),
    }
    return Grid("What differs", columns)


def _titles(names: Sequence[str]) -> list[str]:
    return [f"A: {names[0]}", f"B: {names[1]}"]


def _settings(model: Model, other: Model) -> dict[str, str]:
    own = [name for name in model.encoder.inputs if name not in other.encoder.inputs]
    chosen = changed_settings(model.recipe)
    return {
        "columns that only it uses": listed(own, 12) or "none",
        "fitted with": METHOD_NAMES[model.method],
        "training rows": f"{sum(model.class_counts):,}",
        "recalibration": recalibration_sentence(model) or "none",
        **{key: value for key, value in chosen.items() if key not in ("use", "ignore", "target")},
    }
