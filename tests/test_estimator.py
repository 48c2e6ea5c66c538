import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_info, threadpool_limits

from logit_lab import LogitClassifier

X, SPECIES = load_iris(return_X_y=True)
EXACT = {"solver": "newton-cholesky", "tol": 1e-12}


@parametrize_with_checks([LogitClassifier(), LogitClassifier(l1_ratio=0.5)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("y", [SPECIES, SPECIES == 1, np.array(["b", "a", "c"])[SPECIES]])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("form", [np.array, sparse.csc_array, pd.DataFrame])
def test_matches_logistic_regression(y, class_weight, form):
    weights = np.random.default_rng(0).exponential(size=len(y))
    ours = LogitClassifier(C=0.5, class_weight=class_weight).fit(form(X), y, weights)
    theirs = LogisticRegression(C=0.5, class_weight=class_weight, **EXACT).fit(X, y, weights)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    assert_allclose(ours.predict_proba(form(X)), theirs.predict_proba(X), atol=1e-6)
    assert ours.predict(form(X)).tolist() == theirs.predict(X).tolist()


def test_infinite_c_is_no_penalty():
    ours = LogitClassifier(C=np.inf).fit(X, SPECIES == 1)
    theirs = LogisticRegression(C=np.inf, **EXACT).fit(X, SPECIES == 1)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)


def test_a_frame_with_categories_matches_its_one_hot_form():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "town": pd.Categorical(random.choice(["Oslo", "Rome", None], 150)),
            "length": X[:, 0],
            "colour": random.choice(["red", "green", "blue"], 150),
        }
    )
    one_hot = pd.concat(
        [pd.get_dummies(frame["town"]), frame["length"], pd.get_dummies(frame["colour"])], axis=1
    )
    ours = LogitClassifier().fit(frame, SPECIES)
    theirs = LogisticRegression(**EXACT).fit(one_hot, SPECIES)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)

    # Levels are matched by name, and an unseen one counts as a blank.
    new = pd.DataFrame({"town": ["Rome", "Bonn"], "length": 5.0, "colour": "red"}).astype(
        {"town": "category"}
    )
    rows = pd.DataFrame([[0, 1, 5, 0, 0, 1], [0, 0, 5, 0, 0, 1]], columns=one_hot.columns)
    assert_allclose(ours.predict_proba(new), theirs.predict_proba(rows), atol=1e-6)
    with pytest.raises(ValueError, match="feature names"):
        ours.predict(new[["length", "town", "colour"]])


def test_works_in_a_grid_search_over_a_pipeline():
    def scores(model):
        pipeline = make_pipeline(StandardScaler(), model)
        grid = {f"{pipeline.steps[-1][0]}__C": [0.01, 1, 100]}
        search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=3).fit(X, SPECIES)
        return search.cv_results_["mean_test_score"]

    assert_allclose(scores(LogitClassifier()), scores(LogisticRegression(**EXACT)), atol=1e-6)


def test_a_warm_start_resumes():
    model = LogitClassifier(warm_start=True).fit(X, SPECIES)
    assert model.n_iter_ > 3
    assert model.fit(X, SPECIES).n_iter_ == 1


def test_an_unfinished_fit_warns():
    with pytest.warns(ConvergenceWarning, match="ran out of epochs"):
        LogitClassifier(solver="batch", max_iter=3).fit(X, SPECIES)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("solver", ["auto", "batch"])
def test_one_bad_value_among_many_rows_is_found(bad, solver):
    many = np.random.default_rng(0).normal(size=(60_000, 3))
    y = many[:, 0] + many[::-1, 1] > 0
    many[31_234, 2] = bad
    with pytest.raises(ValueError, match="NaN, infinity"):
        LogitClassifier(solver=solver).fit(many, y)


@pytest.mark.parametrize("settings", [{"C": 0}, {"l1_ratio": 2}, {"solver": "sag"}, {"tol": -1}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValueError, match="must"):
        LogitClassifier(**settings).fit(X, SPECIES)


def test_a_large_fit_hands_back_the_threads_that_it_borrows():
    random = np.random.default_rng(0)
    X = random.normal(size=(60_000, 20))
    y = X[:, 0] + random.logistic(size=len(X)) > 0
    alone = LogitClassifier(tol=1e-14).fit(X, y)
    with threadpool_limits(2):
        before = threadpool_info()
        shared = LogitClassifier(tol=1e-14).fit(X, y)
        with pytest.raises(ValueError, match="NaN"):
            LogitClassifier().fit(np.where(X > 4, np.nan, X), y)
        assert threadpool_info() == before
    np.testing.assert_allclose(shared.coef_, alone.coef_, atol=1e-7)
