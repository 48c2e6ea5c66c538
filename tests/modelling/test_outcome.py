"""Choosing the outcome, its classes and the rows to train on."""

import numpy as np
import pandas as pd
import pytest

from logit_lab.analysis import analyze
from logit_lab.columns import profile_columns
from logit_lab.findings import InputError
from logit_lab.modelling.plan import make_plan
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.target import rank_targets

PUBLIC = {
    "titanic_train.csv": ("Survived", [549, 342]),
    "telco_churn.csv": ("Churn", [5174, 1869]),
    "breast_cancer_data.csv": ("diagnosis", [357, 212]),
    "penguins.csv": ("species", [152, 68, 124]),
    "watermelon3_gbk.csv": ("好瓜", [9, 8]),
    "watermelon3_utf8bom.csv": ("好瓜", [9, 8]),
    "ex2data2.txt": ("column_3", [60, 58]),
    "bankloan.xls": ("x9", [517, 183]),
    "ucla_binary.csv": ("admit", [273, 127]),
    "Default.csv": ("default", [9667, 333]),
    "endometrial.csv": ("HG", [49, 30]),
    "hsbdemo.csv": ("prog", [105, 45, 50]),
    "lowbwt_labelled.csv": ("low", [130, 59]),
    "challenger_data.csv": ("Damage Incident", [16, 7]),
    "heart_scale": ("label", [150, 120]),
    "iris.scale": ("label", [50, 50, 50]),
}


@pytest.mark.parametrize("name", PUBLIC)
def test_public_files_train_with_no_setting_but_the_outcome(read, corpus, name):
    target, counts = PUBLIC[name]
    model = analyze(read(corpus / name), Recipe(target=target)).model
    assert list(model.class_counts) == counts
    assert model.status.value == "converged"


@pytest.mark.parametrize(
    ("negative", "positive"),
    [("0", "1"), ("-1", "+1"), ("No", "Yes"), ("FALSE", "TRUE"), ("not ill", "ill"), ("否", "是")],
)
def test_the_positive_class_is_proposed_by_meaning(read, negative, positive):
    frame = pd.DataFrame({"x": np.arange(30) % 7, "y": [positive] * 20 + [negative] * 10})
    assert make_plan(read(frame), Recipe()).outcome.classes == (negative, positive)


def test_classes_can_be_kept_or_set_against_the_rest(read, samples):
    iris = read(samples / "iris.csv")
    pair = analyze(iris, Recipe(classes=("versicolor", "virginica"))).model
    assert (pair.outcome.classes, pair.class_counts) == (("versicolor", "virginica"), (50, 50))
    rest = analyze(iris, Recipe(positive="Setosa")).model
    assert (rest.outcome.classes, rest.class_counts) == (("not setosa", "setosa"), (100, 50))


def test_a_quantity_is_explained_and_can_be_split(churn):
    recipe = Recipe(target="monthly_fee")
    with pytest.raises(InputError, match="is a quantity") as refusal:
        analyze(churn.table, recipe)
    split = analyze(churn.table, recipe.mended(refusal.value.fix.changes)).model
    assert split.class_counts == pytest.approx((1000, 1000), abs=3)


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (Recipe(target="churn"), "Did you mean “churned”"),
        (Recipe(positive="Maybe"), "has no class “Maybe”"),
        (Recipe(classes=("Yes",)), "at least two"),
        (Recipe(target="customer_id"), "at most 100 classes"),
        (Recipe(use=("churned",)), "No column is left"),
        (Recipe(reference=(("plan", "Gold"),)), "has no category “Gold”"),
        (Recipe(weights="age"), r"weight “age” in row \d+"),
        (Recipe(test_latest="age"), "not read as dates"),
    ],
)
def test_unusable_choices_name_their_cause(churn, recipe, message):
    with pytest.raises(InputError, match=message):
        analyze(churn.table, recipe)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("titanic_train.csv", "Survived"),
        ("telco_churn.csv", "Churn"),
        ("Default.csv", "default"),
        ("ex2data2.txt", "column_3"),
        ("heart_scale", "label"),
        ("wvs.csv", None),
        ("hsbdemo.csv", None),
        ("titanic_test.csv", None),
    ],
)
def test_a_public_files_outcome_is_clear_only_on_good_evidence(read, corpus, name, target):
    table = read(corpus / name)
    names, is_clear = rank_targets(table, profile_columns(table))
    assert (names[0] if is_clear else None) == target


@pytest.mark.parametrize(
    ("names", "first", "is_clear"),
    [
        (["smoker", "hasChurned", "member"], "hasChurned", True),
        (["smoker", "studied", "member"], "member", False),
        (["died", "smoker", "outcome"], "outcome", False),
        (["member"], "member", True),
    ],
)
def test_ranked_outcomes(read, names, first, is_clear):
    rng = np.random.default_rng(0)
    flags = {name: rng.choice(["no", "yes"], 50) for name in names}
    table = read(pd.DataFrame({"x": rng.normal(size=50), **flags}))
    ranked, clear = rank_targets(table, profile_columns(table))
    assert (ranked[0], clear) == (first, is_clear) and {*ranked} == {"x", *names}


def test_a_code_for_missing_is_no_class(read):
    table = read(pd.DataFrame({"x": np.arange(60) % 7, "y": [0, 1] * 28 + [99] * 4}))
    plan = make_plan(table, Recipe())
    assert plan.outcome.classes == ("0", "1") and plan.outcome.unlabelled(table).sum() == 4
    undone = Recipe().mended(plan.findings[0].fix.changes)
    assert make_plan(table, undone).outcome.classes == ("0", "1", "99")
