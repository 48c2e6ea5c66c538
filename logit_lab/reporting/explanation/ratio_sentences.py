"""The odds ratio that goes with an effect's chances, and what doubt there is about it."""

import math

import numpy as np

from logit_lab.features.encoders import CategoryEncoder
from logit_lab.features.terms import Linear, Term
from logit_lab.findings import listed, quoted
from logit_lab.inference.coefficients import Coefficient
from logit_lab.inference.contrasts import contrast_between, estimate, is_straight, slope_contrast
from logit_lab.inference.interpretation import Interpretation
from logit_lab.inference.marginal_effects import Profile
from logit_lab.reporting.explanation.blocks import typical_text, unit_of
from logit_lab.reporting.explanation.wording import p_text, ratio_text, ratio_texts

# In log-odds: the averaged chances bear a ratio out when they give it to within about a tenth.
_AGREEMENT = 0.1


def ratio_sentences(fitted: Interpretation, column: str, found: Profile, label: int) -> list[str]:
    """The table's ratio of the class `label` between a profile's ends. A curve has none here.

    An odds ratio holds row by row, and chances that are averaged over unlike rows differ by less
    (non-collapsibility). Where a reader would notice, both figures are given, or neither.
    """
    input, inference = fitted.encoder.inputs[column], fitted.inference
    start, end = found.values[[0, -1]]
    step, span, per = 1.0, 1.0, ""
    k = 0 if fitted.is_ordinal else label - 1
    if isinstance(input, CategoryEncoder):
        has_twin = any((column, level) in fitted.twins.values() for level in found.values)
        if has_twin and not inference:
            return []
        contrast = contrast_between(fitted, column, start, end)
    elif Linear(column) in fitted.encoder.spans and is_straight(fitted, column):
        contrast, span = slope_contrast(fitted, column), end - start
        step, unit = unit_of(fitted, column)
        if span != step:
            per = f" for each {unit} later" if input.kind == "date" else f" for each rise of {unit}"
    else:
        p = _column_p(fitted, column)
        if p is None or p < 0.05:
            return []
        return [f"This is uncertain: the data also allow no link at all ({p_text(p)})."]
    ratio: Coefficient | None
    if inference and any(map(inference.is_slow, contrast)):
        per += " (its interval is in the table of odds ratios)"
        ratio = Coefficient(sum(w * fitted.values[i, k] for i, w in contrast.items()))
    elif (ratio := estimate(fitted, contrast, k)) is None:
        return []
    elif inference and ratio.low is None:
        return ["Because of separation, the data cannot say how large its odds ratio is."]
    chances = found.probabilities[[0, -1]][:, [0, label]]
    if fitted.is_ordinal:
        chances[:, 0] = 1 - chances[:, 1]
    logs = np.log(chances.clip(1e-300))
    averaged = float(np.diff(np.diff(logs), axis=0)[0, 0])
    agrees = math.isclose(averaged, ratio.value * span, abs_tol=_AGREEMENT)
    if not agrees and not inference:
        return []
    value, interval = map(_in_words, ratio_texts(ratio.per(step)))
    sentence = f"{_subject(fitted, column, label, agrees)} are multiplied by {value}{per}"
    sentences = [sentence + f" (95% interval {interval})" * bool(interval) + "."]
    if ratio.low is not None and ratio.high is not None and ratio.low <= 0 <= ratio.high:
        sentences.append(_doubt(fitted, column))
    if not agrees:
        of = f" of {quoted(fitted.classes[label])}" * fitted.is_ordinal
        if span != step:
            sentences.append(
                f"Over the whole range, that makes {_in_words(ratio_text(ratio.value * span))}."
            )
        sentences.append(
            f"The chances above are averages over unlike rows, so their own odds{of} differ by a "
            f"factor of {_in_words(ratio_text(averaged))}."
        )
    return sentences


def _in_words(text: str) -> str:
    return text.replace(">", "more than ").replace("<", "less than ")


def _subject(fitted: Interpretation, column: str, label: int, agrees: bool) -> str:
    classes, inputs = fitted.classes, fitted.encoder.inputs
    odds = "odds" + f" of {quoted(classes[label])} rather than {quoted(classes[0])}" * (
        len(classes) > 2
    )
    if fitted.is_ordinal:
        odds = f"odds of a higher {quoted(fitted.model.outcome.name)}"
    held = []
    for name in fitted.partners(column):
        value = typical_text(fitted, name)
        held.append(
            f"{quoted(name)} is {quoted(value) if inputs[name].kind == 'category' else value}"
        )
    if held:
        return f"Where {listed(held, 99)}, the {odds}"
    return f"The {odds}" if agrees else f"Between rows that are otherwise alike, the {odds}"


def _doubt(fitted: Interpretation, column: str) -> str:
    """An interval that holds 1 speaks only of its own levels, classes and typical values."""
    input = fitted.encoder.inputs[column]
    limits = [
        (isinstance(input, CategoryEncoder) and len(input.levels) > 2, "between these two levels"),
        (len(fitted.logits) > 1, "in the odds of these two classes"),
        (bool(fitted.partners(column)), "there"),
    ]
    scope = " ".join(text for applies, text in limits if applies)
    sentence = f"This is uncertain: the data also allow no difference {scope or 'at all'}"
    if scope and (p := _column_p(fitted, column)) is not None and p < 0.05:
        sentence += f", though {quoted(column)} as a whole does matter ({p_text(p)})"
    return f"{sentence}."


def _column_p(fitted: Interpretation, column: str) -> float | None:
    """The p-value of all the terms that read a column, its interactions included."""
    return p_of_terms(fitted, [term for term in fitted.encoder.terms if column in term.sources])


def p_of_terms(fitted: Interpretation, terms: list[Term]) -> float | None:
    """The p-value of the terms' joint test, if the fit has one that comes quickly."""
    inference, indices = fitted.inference, fitted.indices_of(terms)
    if inference is None or any(map(inference.is_slow, indices.tolist())):
        return None
    test = inference.test(indices)
    return test.p if test else None
