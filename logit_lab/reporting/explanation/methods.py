"""A paragraph for a paper, which states what was done."""

from collections.abc import Iterator

import numpy as np

from logit_core import Status
from logit_lab import __version__
from logit_lab.evaluation.held_out import Evaluation
from logit_lab.features.encoders import BLANK, OTHER, CategoryEncoder, NumberEncoder, TextEncoder
from logit_lab.features.terms import Linear, Seasonal, Spline, Surface
from logit_lab.findings import counted, listed, quoted
from logit_lab.inference.coefficients import Inference
from logit_lab.inference.crude import separated_crude_fit
from logit_lab.inference.interpretation import Interpretation
from logit_lab.modelling.card import Card
from logit_lab.modelling.ordinal_choice import is_contested
from logit_lab.modelling.steps import Filter
from logit_lab.modelling.unpenalised import WEAK_RIDGE
from logit_lab.reporting.card import methods_sentence
from logit_lab.reporting.description import METHOD_NAMES, testing_phrase
from logit_lab.reporting.explanation.blocks import Block, has_overall_test, unit_of
from logit_lab.reporting.explanation.imputed import imputation_sentences
from logit_lab.reporting.explanation.wording import result_text
from logit_lab.reporting.preparation import step_sentence

_MOST_NAMED = 30
# Each ends a sentence that begins "There are no intervals because".
OBSTACLES = {
    "penalised": "a penalty shrinks its effects, to predict better",
    "unfinished": "its ascent is unfinished",
    "searched": "its curves or interactions were picked from the data",
    "selected": "its columns were picked from the data",
    "no-single-optimum": "a plain ascent cannot settle redundant or separating columns",
    "singular": "a few extreme values outweigh all the other rows",
}


def methods(fitted: Interpretation, evaluation: Evaluation, blocks: list[Block]) -> str:
    """The model, rows, estimation, intervals and testing, in a paper's words."""
    parts = [
        *_terms(fitted),
        *(step_sentence(bound.step) for bound in fitted.training.plan.preparation.steps),
        *_rows(fitted, evaluation),
        *_fit(fitted),
        *_units(fitted),
        *interval_sentences(fitted),
        *crude_sentences(fitted, blocks),
        *_overall_tests(fitted, blocks),
    ]
    if obstacle := fitted.why_no_intervals:
        parts.append(f"No intervals or p-values are given because {OBSTACLES[obstacle]}.")
    elif fitted.has_intervals:
        parts.append("Tests are two-sided and not adjusted for multiple comparisons.")
    n = fitted.sample.encoded.n
    rows = "the rows" if n == fitted.training.data.n else f"{n:,} random rows"
    parts += [
        f"Differences in percentage points compare predicted probabilities averaged over {rows}.",
        f"Predictive performance was assessed with {testing_phrase(evaluation)}.",
        f"The analysis was done in Logit Lab {__version__}.",
    ]
    return " ".join(parts)


def interval_sentences(fitted: Interpretation) -> Iterator[str]:
    """How the adjusted ratios' intervals and p-values were obtained."""
    inference = fitted.inference
    if inference is None:
        return
    if not fitted.has_intervals:
        yield "Every term takes part in the separation, so the model has no intervals or p-values."
        return
    lead = "Intervals (95%) and p-values of adjusted odds ratios"
    if fitted.training.pooled:
        errors = "clustered " if inference.df else "robust (sandwich) " * inference.robust
        by = f" by {quoted(fitted.recipe.group)}" * bool(inference.df and fitted.recipe.group)
        yield (
            f"{lead} are pooled over {len(fitted.training.pooled.fits)} imputations"
            f"{f', from {errors}variances{by}' * bool(errors)}, with Student's t on Barnard and "
            "Rubin's degrees of freedom."
        )
    elif inference.df:
        group, n = fitted.recipe.group, inference.data.n_groups
        by = "by row" if fitted.recipe.trials else "by copies of a row"
        by = f"by {quoted(group)}" if group else by
        variance = "leave-one-cluster-out jackknife variance (CR3)"
        if not uses_jackknife(inference):
            variance = "sandwich variance (HC0 × G / (G − 1))"
        yield (
            f"{lead} are Wald's, clustered {by} ({counted(n, 'group')}), with the {variance} and "
            f"Student's t on {counted(inference.df, 'degree')} of freedom."
        )
    elif inference.robust:
        yield f"{lead} are Wald's, with robust (sandwich) standard errors."
    elif len(inference.profiled) == inference.width:
        yield f"{lead} come from Firth's profile penalised likelihood."
    elif inference.profiled:
        yield (
            f"{lead} come from Firth's profile penalised likelihood for "
            f"{counted(len(inference.profiled), 'separating term')}, and are Wald's for terms that "
            "do not separate."
        )
    else:
        yield f"{lead} are Wald's."
    if (
        set(np.flatnonzero(inference.unbounded[: inference.width]).tolist())
        - inference.profiled
        - {0}
    ):
        other = "Other terms" if inference.profiled else "Terms"
        yield f"{other} that take part in the separation have none."


def uses_jackknife(inference: Inference) -> bool:
    """Whether intervals use the jackknife's variance, which very many clusters do not need."""
    return inference.optimum.covariance is not inference.optimum.reported


def crude_sentences(fitted: Interpretation, blocks: list[Block]) -> Iterator[str]:
    """How each crude ratio was obtained, which under separation differs from column to column."""
    if fitted.inference is None:
        return
    singles = [block for block in blocks if len(block.columns) == 1]
    separated: dict[str, list[str]] = {}
    for block in singles:
        if crude := separated_crude_fit(fitted, block):
            separated.setdefault(_separated_method(crude), []).append(block.title)
    errors = "clustered " if fitted.inference.df else "robust " * fitted.inference.robust
    plain = f"maximum likelihood, with {errors}Wald intervals and p-values"
    lead = "Crude odds ratios come from a model of each column alone, on the same rows"
    if not separated:
        yield f"{lead}, by {plain}."
        return
    yield f"{lead}."
    for method, names in separated.items():
        yield f"Separation remains in that of {_named(names)}, which used {method}."
    if sum(map(len, separated.values())) < len(singles):
        yield f"The other crude models used {plain}."


def _separated_method(crude: Inference) -> str:
    fit = METHOD_NAMES["firth"] if crude.unpenalised.firth else "a weak ridge penalty"
    if len(crude.profiled) == crude.width:
        return f"{fit}, with profile intervals and p-values"
    if crude.profiled:
        return f"{fit}, with profile intervals for separating terms and Wald's for the rest"
    return f"{fit}, with Wald intervals only for terms that do not separate"


def _overall_tests(fitted: Interpretation, blocks: list[Block]) -> Iterator[str]:
    inference = fitted.inference
    if inference is None:
        return
    tested = [block.indices for block in blocks if has_overall_test(fitted, block)]
    names = {"likelihood-ratio"}
    if inference.robust or inference.unpenalised.separation or fitted.training.pooled:
        tests = map(inference.test, [*tested, inference.unpenalised.estimated])
        names = {test.name for test in tests if test}
    if names:
        subject = "The model as a whole"
        subject += ", and each column or interaction of several coefficients," * bool(tested)
        yield f"{subject} was tested by a {' or '.join(sorted(names))} test."
    if check := fitted.proportional_odds:
        yield f"Proportional odds were checked by Brant's test ({result_text(check.overall)})."


def _units(fitted: Interpretation) -> Iterator[str]:
    steps: dict[str, list[str]] = {}
    for term in fitted.encoder.terms_of(Linear):
        steps.setdefault(unit_of(fitted, term.column)[1], []).append(term.column)
    parts = [
        f"per {'unit' if step == '1' else step} of {_named(names)}" for step, names in steps.items()
    ]
    if parts:
        yield f"Odds ratios are {'; '.join(parts)}."
    if fitted.encoder.terms_of(Spline):
        yield "A curve's ratio compares its quartiles, or values further out if those are equal."
    if any(len(columns) > 1 for columns in fitted.terms_by_columns):
        yield "A column in an interaction is reported at the other's median or commonest level."


def _named(names: list[str]) -> str:
    return listed([quoted(name) for name in names], _MOST_NAMED)


def _terms(fitted: Interpretation) -> Iterator[str]:
    name, (reference, first, *more) = quoted(fitted.model.outcome.name), fitted.classes
    inputs = fitted.encoder.inputs
    model = (
        f"{name} ({len(fitted.classes)} classes, with {quoted(reference)} as the reference) by "
        "multinomial"
        if more
        else f"{name} ({quoted(first)} against {quoted(reference)}) by"
    )
    if fitted.is_ordinal:
        scale = " < ".join(map(quoted, fitted.classes))
        model = f"{name} ({scale}) by ordinal (proportional-odds)"
    elif trials := fitted.recipe.trials:
        model = f"{name}, as events out of the trials in {quoted(trials)}, by binomial"
    yield f"We modelled {model} logistic regression on {_named(list(inputs))}."
    references = [
        f"{quoted(input.levels[0])} for {quoted(column)}"
        for column, input in inputs.items()
        if isinstance(input, CategoryEncoder)
    ]
    if references:
        yield f"Reference levels: {listed(references, _MOST_NAMED)}."
    if texts := [column for column, input in inputs.items() if input.kind == "text"]:
        yield f"The text of {_named(texts)} entered as words, weighted by their rarity."
    readers = [input for input in inputs.values() if isinstance(input, TextEncoder)]
    if any(input.is_gram.any() for input in readers):
        yield "Words shared their character 3- and 4-grams, by which new words are scored too."
    for model_name in {input.embedding.name for input in readers if input.embedding}:
        yield f"Each text also entered as its sentence embedding by {quoted(model_name)}."
    if ticked := [column for column, input in inputs.items() if input.kind == "choices"]:
        yield f"Each option of {_named(ticked)} entered as ticked or not; a blank ticked none."
    if curves := [term.column for term in fitted.encoder.terms_of(Spline)]:
        smoothed = ", penalised on their changes of slope, and at any step or spike that was found"
        smoothed *= fitted.recipe.method != "none"
        yield f"{_named(curves)} entered as linear splines with knots at quantiles{smoothed}."
    if fitted.encoder.terms_of(Surface):
        yield "Interactions that bend entered as penalised tensor products of linear splines."
    for names, way in ((fitted.recipe.rising, "fall"), (fitted.recipe.falling, "rise")):
        if held := [name for name in names if name in inputs]:
            yield f"The effect of {_named(held)} was constrained never to {way}."
    for line in (term for term in fitted.encoder.terms_of(Linear) if term.bounds):
        if fitted.values[fitted.encoder.spans[line]].any():
            yield f"The trend of {quoted(line.column)} is held level outside its training dates."
        else:
            was_tried = (
                line.column in fitted.training.plan.clocks and fitted.recipe.method == "ridge"
            )
            why = ", as it did not help to predict later rows" * was_tried
            yield f"The trend of {quoted(line.column)} was left out{why}."
    for term in fitted.encoder.terms_of(Seasonal):
        yield f"The {term.cycle} of {quoted(term.column)} entered as a category."
    if pairs := [" × ".join(pair) for pair in fitted.terms_by_columns if len(pair) > 1]:
        yield f"Interactions: {_named(pairs)}."
    if is_selected := len(inputs) < len(fitted.training.data.columns):
        yield (
            f"The columns were chosen from {len(fitted.training.data.columns):,} by forward "
            "selection, which was repeated for every model that was tested."
        )
    if card := Card.of(fitted.model):
        yield methods_sentence(card)
    elif fitted.recipe.searches_terms:
        yield "Curves and interactions were searched for automatically."
    elif not is_selected and fitted.model.method not in ("lasso", "elastic-net"):
        yield "No terms were selected automatically."


def _rows(fitted: Interpretation, evaluation: Evaluation) -> Iterator[str]:
    data, recipe, inputs = fitted.training.data, fitted.recipe, fitted.encoder.inputs.values()
    unit = "trial" if recipe.trials else "case" if recipe.has_counts else "row"
    sizes = zip(fitted.model.class_counts, fitted.classes, strict=True)
    classes = listed([f"{n:,} {quoted(label)}" for n, label in sizes], 10)
    yield f"The analysis used {counted(data.n, unit)} ({classes})."
    if recipe.weights:
        is_counted = recipe.weight_kind == "counts"
        role = "the number of cases in each row" if is_counted else "sampling weights"
        yield f"{quoted(recipe.weights)} gave {role}."
    if evaluation.splitter.name != "test-file":
        total = evaluation.table.n_rows
        if left_out := total - data.n_table_rows:
            is_filtered = any(isinstance(step, Filter) for step in recipe.steps)
            whole = f"{total:,} rows kept" if is_filtered else f"file's {total:,} rows"
            yield f"Of the {whole}, {left_out:,} could not be used."
    for input in inputs:
        if codes := input.format.sentinels:
            yield f"In {quoted(input.name)}, {listed(codes, 10)} counted as missing."
    if pooled := fitted.training.pooled:
        yield from imputation_sentences(fitted, pooled.imputations)
    elif recipe.goal == "explain":
        yield "Only rows with no blank in these columns were used (complete cases)."
    if any(isinstance(input, NumberEncoder) and input.blank_share for input in inputs):
        yield "Blank numbers were filled with the median, and marked by a term where common."
    # A penalised model may keep an empty OTHER, for the new levels of later files.
    extra = {
        level
        for input in inputs
        if isinstance(input, CategoryEncoder)
        for i, level in enumerate(input.levels)
        if i >= len(input.keys) and input.shares[i]
    }
    if BLANK in extra:
        yield "A blank category counted as a level."
    if OTHER in extra:
        yield "Rare levels were pooled."


def _fit(fitted: Interpretation) -> Iterator[str]:
    model, unpenalised, solver = (
        fitted.model,
        fitted.training.unpenalised,
        fitted.recipe.ascent.solver,
    )
    if unpenalised is None:
        yield f"The fit had {METHOD_NAMES[model.method]}, whose strength was tuned on the data."
        if model.outcome.ordered and is_contested(fitted.recipe):
            yield "Of the ordinal and multinomial models, this did better on held-out rows."
    elif unpenalised.separation is None:
        yield "Coefficients were estimated by maximum likelihood."
    else:
        kind = "complete" if unpenalised.separation.is_complete else "quasi-complete"
        remedy = (
            "coefficients were estimated by Firth's penalised likelihood, and the intercept was "
            "corrected for prediction (FLIC)."
            if unpenalised.firth
            else f"the terms involved were given a weak ridge penalty ({WEAK_RIDGE} for each level "
            "or standard deviation), and the likelihood was maximised with it."
        )
        yield f"Because of {kind} separation, {remedy}"
    if solver != "auto":
        yield f"The solver was {solver} gradient ascent."
    if model.status is not Status.CONVERGED:
        yield f"It ended after {counted(fitted.training.fit.epochs, 'epoch')}, before converging."
    if unpenalised is not None and unpenalised.redundant:
        names = [fitted.encoder.columns[index].name for index in unpenalised.redundant]
        yield f"Left out as linear combinations of other terms: {_named(names)}."
