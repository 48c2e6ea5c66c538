"""Each figure in an effect's sentence is read back and checked against the model's predictions."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from logit_lab.inference.comparisons import turning_points

SHAPES = {
    "straight": lambda x, z, g: 1.2 * x,
    "hump": lambda x, z, g: 1.5 - 1.5 * x**2,
    "valley": lambda x, z, g: 2 * np.abs(x) - 1.5,
    "step": lambda x, z, g: 3.0 * (x > 0.3) - 1.5,
    "wave": lambda x, z, g: 2 * np.sin(4 * x),
    "product": lambda x, z, g: x * (1.5 * z + 0.5),
    "by level": lambda x, z, g: x * np.where(g == "b", 2, -0.5),
}
NUMBER = r"(-?[\d,]*\.?\d+(?:e[-+]\d+)?)"
STOP = re.compile(
    rf"(rises|falls)?(?: to )?(?:under |over )?{NUMBER}% where \S+ is (?:“(\w+)”|{NUMBER})"
)


def generated(shape, n_classes, seed, n=900):
    rng = np.random.default_rng(seed)
    x, z, g = rng.normal(size=n), rng.normal(size=n), rng.choice(list("abc"), n, p=[0.3, 0.5, 0.2])
    score = (
        SHAPES[shape](x, z, g)
        + rng.uniform(0, 2.5) * z
        + rng.normal(size=3) @ (g == np.c_[list("abc")])
    )
    scores = np.outer(score, [0, 1, -0.6, 0.4][:n_classes]) + rng.gumbel(size=(n, n_classes))
    columns = {"x": (50 + 10 * x).round(1), "z": (5 + z).round(2), "g": g}
    return pd.DataFrame(columns | {"y": np.array(list("PQRS"))[scores.argmax(axis=1)]})


def chances_at(found, **values):
    """Each row's predicted chances with some columns overwritten."""
    rows, inputs = found.fitted.training.encoded, found.fitted.encoder.inputs
    codes = {k: inputs[k].levels.index(v) if isinstance(v, str) else v for k, v in values.items()}
    changed = {name: np.full(rows.n, code) for name, code in codes.items()}
    return found.fitted.model.probabilities(replace(rows, values={**rows.values, **changed}))


def number(text):
    return float(text.replace(",", ""))


def read_courses(sentence):
    """By class: each stop's verb, percentage and value; and the sentence that tells them."""
    told = {}
    for part in re.split(r"(?<=\.) (?=The chance of)", sentence):
        label = re.search(r"chance (?:that “y” is|of) “(\w)”", part)[1]
        stops = [(v, p, level or number(x)) for v, p, level, x in STOP.findall(part)]
        told[label] = stops, part
    return told


def check_chances(found, effect, told):
    for label, (stops, text) in told.items():
        k = found.fitted.classes.index(label)
        for _, shown, value in stops:
            truth = 100 * chances_at(found, **{effect.column: value})[:, k].mean()
            assert abs(number(shown) - truth) <= 1.01 * 10.0 ** -len(shown.partition(".")[2]), text
        for (_, before, _), (verb, after, _) in pairwise(stops):
            assert not verb or (verb == "rises") == (number(after) > number(before)), text
        gap = re.search(rf": {NUMBER} percentage points? (higher|lower)", text)
        if gap and not re.search("(under|over) [0-9]", text):
            change = number(gap[1]) * (1 if gap[2] == "higher" else -1)
            assert change == pytest.approx(number(stops[1][1]) - number(stops[0][1])), text


def check_course(found, effect, told):
    """No large swing goes untold, and the class that changes most comes first."""
    values = [value for _, _, value in next(iter(told.values()))[0]]
    grid = values if effect.column == "g" else np.linspace(min(values), max(values), 60)
    curves = np.array([chances_at(found, **{effect.column: x}).mean(axis=0) for x in grid])
    heights, classes = np.ptp(curves, axis=0), found.fitted.classes
    assert heights[classes.index(next(iter(told)))] >= 0.9 * heights.max()
    assert (classes[0] in told) == (len(classes) > 2)
    for label, (stops, text) in told.items():
        curve = curves[:, classes.index(label)]
        if len(stops) == 2:
            curve = curve * np.sign(curve[-1] - curve[0])
            assert (np.maximum.accumulate(curve) - curve).max() <= 0.25 * np.ptp(curve), text


def check_ratio(found, effect, told):
    text, classes = effect.sentence, found.fitted.classes
    ratio = re.search(rf"multiplied by {NUMBER}(?: for each rise of {NUMBER})?", text)
    if not ratio:
        return
    pair = re.search(r"odds of “(\w)” rather", text)
    k = classes.index(pair[1]) if pair else 1
    stops = told[classes[k]][0]
    ends = [stops[0][2], stops[1 if "several times" in text else -1][2]]
    where = re.search(r"Where (.*), the odds", text)
    pairs = re.findall(rf"“(\w)” is (?:“(\w)”|{NUMBER})", where[1]) if where else []
    held = {name: level or number(x) for name, level, x in pairs}
    assert set(held) == set(found.fitted.partners(effect.column))
    steps = (ends[1] - ends[0]) / number(ratio[2]) if ratio[2] else 1
    first, last = (chances_at(found, **held, **{effect.column: end})[0] for end in ends)
    exact = np.log(last[k] / last[0] / (first[k] / first[0]))
    assert number(ratio[1]) == pytest.approx(np.exp(exact / steps), rel=0.05), text
    # The printed chances give the ratio, or else the factor that is stated for them.
    first, last = (chances_at(found, **{effect.column: end}).mean(axis=0) for end in ends)
    averaged = last[k] / last[0] / (first[k] / first[0])
    stated = re.search(rf"differ by a factor of {NUMBER}", text)
    assert averaged == pytest.approx(number(stated[1]) if stated else np.exp(exact), rel=0.115)
    whole = re.search(rf"whole range, that makes {NUMBER}", text)
    assert bool(whole) == bool(stated and ratio[2]), text
    assert not whole or number(whole[1]) == pytest.approx(np.exp(exact), rel=0.115), text
    if interval := re.search(rf"interval {NUMBER} to {NUMBER}", text):
        low, high = map(number, interval.groups())
        assert low <= 1 <= high if "uncertain" in text else not low < 1 < high
        assert "at all" not in text or (len(classes) == 2 and not held and effect.column != "g")


@pytest.mark.parametrize("goal", ["explain", "predict"])
@pytest.mark.parametrize("n_classes", [2, 3, 4])
@pytest.mark.parametrize("shape", SHAPES)
def test_sentences_are_true_of_the_model(explained, shape, n_classes, goal):
    asked = {
        "product": {"interactions": (("x", "z"),)},
        "by level": {"interactions": (("x", "g"),)},
    }
    choices = asked.get(shape, {"curves": ("x",) * (shape != "straight")})
    frame = generated(shape, n_classes, seed=len(shape) + 10 * n_classes + (goal == "predict"))
    choices["positive"] = "Q" if n_classes == 2 else None
    found = explained(frame, target="y", goal=goal, **choices)
    for effect in found.effects:
        told = read_courses(effect.sentence)
        for check in (check_chances, check_course, check_ratio):
            check(found, effect, told)
    if n_classes == 2 and shape in ("hump", "valley"):
        sentence = next(effect.sentence for effect in found.effects if effect.column == "x")
        verbs = re.findall("rises|falls", sentence)
        assert verbs == (["rises", "falls"] if shape == "hump" else ["falls", "rises"])


@pytest.mark.parametrize(
    ("curve", "stops"),
    [
        ([0, 0, 0], [0, 2]),
        ([0, 5, 4.5, 10], [0, 3]),
        ([1, 0, 10, 2], [0, 2, 3]),
        ([5, 0, 10, 9.5], [0, 1, 3]),
        ([0, 9, 1, 10, 0], [0, 1, 2, 3, 4]),
    ],
)
def test_only_real_swings_are_turns(curve, stops):
    assert turning_points(np.array(curve, float)) == stops


def test_amounts_that_are_mostly_zero_are_told_up_to_the_large_ones(explained):
    rng, n = np.random.default_rng(0), 6_000
    gain = np.where(rng.random(n) < 0.08, rng.integers(100, 20_000, n), 0)
    score = np.select([gain > 8_000, gain > 0], [3, -2.5], -1) + rng.logistic(size=n)
    found = explained(pd.DataFrame({"gain": gain, "y": score > 0}), goal="predict", target="y")
    stops = STOP.findall(found.effects[0].sentence)
    assert any(number(x) > 15_000 and number(chance) > 85 for _, chance, _, x in stops)


def test_adults_large_gains_go_with_a_far_higher_chance(explained, corpus):
    found = explained(corpus / "adult.data", goal="predict")
    sentence = next(effect.sentence for effect in found.effects if effect.column == "column_11")
    assert number(re.search(rf"{NUMBER} percentage points higher", sentence)[1]) > 50
    assert "turns" in sentence


def test_a_published_hump_is_told_as_one(explained, corpus):
    for effect in explained(corpus / "ex2data2.txt", goal="predict").effects:
        assert re.findall("rises|falls", effect.sentence) == ["rises", "falls"]


def test_doubt_concerns_only_its_pair(explained):
    counts = {"a": (30, 10, 10), "b": (900, 520, 180), "c": (20, 2, 25)}
    cells = [(g, y, n) for g, own in counts.items() for y, n in zip("PQR", own, strict=True)]
    found = explained(pd.DataFrame(cells, columns=["g", "y", "n"]), target="y", weights="n")
    assert found.odds_grid.columns["Overall p"][0] < 0.001
    assert (
        "no difference between these two levels in the odds of these two classes, though “g” as a "
        "whole does matter (p < 0.001)."
    ) in found.effects[0].sentence


def test_a_curve_of_noise_is_doubted(explained):
    frame = generated("straight", 2, 0).assign(w=np.random.default_rng(1).normal(size=900).round(2))
    found = explained(frame, target="y", curves=("w", "x"))
    doubted = [effect.column for effect in found.effects if "no link at all" in effect.sentence]
    assert doubted == ["w"]


def test_a_time_of_day_is_told_by_the_clock(explained):
    hours = np.random.default_rng(0).integers(6, 20, 300)
    late = hours - 13 + 3 * np.random.default_rng(1).logistic(size=300) > 0
    found = explained(pd.DataFrame({"at": [f"{h}:30" for h in hours], "y": late}), target="y")
    assert re.search(r"is \d+:30, .* is \d+:30: .* each rise of 1 hour", found.effects[0].sentence)
