"""Tables from textbooks and papers, each refitted with R."""

import numpy as np
import pytest

from logit_lab.columns import ColumnFormat
from logit_lab.evaluation.validation import training_auc
from logit_lab.inference.crude import crude_coefficients
from logit_lab.reporting.explanation.odds import overall_test

ADMISSIONS = {"target": "admit", "formats": (ColumnFormat("rank", "category"),)}


def assert_printed(found, printed):
    """To the digits given, or 1e-5 relative."""
    texts = printed.split()
    assert len(found) == len(texts)
    for value, text in zip(found, texts, strict=True):
        decimals = len(text.partition(".")[2])
        assert value == pytest.approx(float(text), rel=1e-5, abs=0.51 * 10.0**-decimals)


@pytest.fixture(scope="module")
def admissions(explain, corpus):
    return explain(corpus / "ucla_binary.csv", **ADMISSIONS)


def test_admissions_terms(admissions, column_of):
    coefficients = "-3.989979 0.00226443 0.804038 -0.675443 -1.340204 -1.551464"
    errors = "1.139951 0.00109400 0.331819 0.316490 0.345306 0.417832"
    assert_printed(column_of(admissions, "coefficient"), coefficients)
    assert_printed(column_of(admissions, "std_error"), errors)
    assert column_of(admissions, "level") == [None, None, None, "2", "3", "4"]


def test_admissions_fit(admissions):
    fit = admissions.goodness
    auc = training_auc(admissions.analysis.training, fit.probabilities)
    found = [fit.deviance, fit.null_deviance, fit.aic, fit.bic, auc.low, auc.high]
    assert_printed(found, "458.5175 499.9765 470.5175 494.4663 0.637388 0.748294")


def test_admissions_tests_and_intervals(admissions):
    fitted, (gre, gpa, rank) = admissions.fitted, admissions.blocks
    test = overall_test(fitted, rank)
    assert_printed([test.statistic, test.df], "21.82649 3")
    assert_printed(admissions.collinearity_grid.columns["GVIF"], "1.134377 1.155902 1.025759")
    table = admissions.coefficients_grid.columns
    # R interpolates its profile with a spline, which moves the fifth decimal. The exact
    # ends are tested against statsmodels.
    ends = table["Profile from"][2], table["Profile to"][2]
    assert ends == pytest.approx((0.16030, 1.46414), abs=2e-5)
    crude = [c.value for block in (gre, gpa) for c in crude_coefficients(fitted, block).values()]
    assert_printed(crude, "0.00358221 1.051109")


def test_admissions_interaction(explain, corpus):
    found = explain(corpus / "ucla_binary.csv", interactions=(("gre", "gpa"),), **ADMISSIONS)
    product = found.term_records()[-1]
    assert product["column"] == "gre × gpa"
    assert_printed([product["coefficient"], product["std_error"]], "-0.00471899 0.00289777")


def test_credit_default(explain, corpus, column_of):
    found = explain(corpus / "Default.csv", target="default")
    assert column_of(found, "column") == [None, "student", "balance", "income"]
    assert_printed(column_of(found, "coefficient"), "-10.869045 -0.646776 0.00573651 0.00000303345")
    assert_printed(column_of(found, "std_error"), "0.492273 0.236257 0.00023190 0.00000820277")
    assert found.odds_grid.columns["Level"][-1] == "per 10,000"


def test_challenger(explain, corpus, column_of):
    found = explain(corpus / "challenger_data.csv", use=("Temperature",))
    assert found.analysis.training.data.n == 23
    assert_printed(column_of(found, "coefficient"), "15.0429 -0.2322")
    assert_printed(column_of(found, "std_error"), "7.3786 0.1082")


def test_low_birth_weight(explain, corpus):
    choices = {"target": "low", "positive": "< 2500 g", "reference": (("ptl", "None"),)}
    found = explain(corpus / "lowbwt_labelled.csv", use=("age", "lwt", "ptl"), **choices)
    *others, one = found.term_records()[:4]
    assert (found.analysis.training.data.n, one["level"]) == (189, "One")
    assert_printed([term["coefficient"] for term in others], "1.907749 -0.0650476 -0.0117300")
    assert_printed([one["coefficient"], one["std_error"]], "1.894646 0.495540")


def test_three_school_programmes(explain, corpus, column_of):
    references = (("prog", "academic"), ("ses", "low"))
    found = explain(
        corpus / "hsbdemo.csv", target="prog", use=("ses", "write"), reference=references
    )
    assert column_of(found, "class") == ["general"] * 4 + ["vocation"] * 4
    assert column_of(found, "level")[:4] == [None, "middle", "high", None]
    coefficients = "2.852186 -0.533291 -1.162832 -0.0579284 5.218200 0.291393 -0.982670 -0.1136026"
    errors = "1.16644 0.44373 0.51422 0.021411 1.16355 0.47637 0.59557 0.022220"
    assert_printed(column_of(found, "coefficient"), coefficients)
    assert_printed(column_of(found, "std_error"), errors)
    assert_printed([found.goodness.deviance], "359.9635")


def test_errors_clustered_by_school(explain, corpus, column_of):
    choices = {"target": "prog", "positive": "academic", "group": "cid"}
    found = explain(corpus / "hsbdemo.csv", use=("write", "math"), **choices)
    assert_printed(column_of(found, "coefficient")[1:], "0.0404431 0.0960505")
    assert_printed(column_of(found, "std_error")[1:], "0.0235305 0.0202029")
    assert "clustered by “cid” (20 groups)" in found.methods


def test_firth_on_endometrial_cancer(explain, corpus, column_of):
    found = explain(corpus / "endometrial.csv", target="HG")
    assert found.analysis.training.model.method == "firth"
    assert_printed(column_of(found, "coefficient"), "3.774560 2.929273 -0.034752 -2.604164")
    assert_printed(column_of(found, "std_error"), "1.48869 1.55076 0.03958 0.77602")
    assert_printed(np.log(column_of(found, "ci_low")), "1.082537 0.609724 -0.124459 -4.365183")
    assert_printed(np.log(column_of(found, "ci_high")), "7.209280 7.854632 0.040455 -1.232721")
    assert_printed(column_of(found, "p_value"), "0.0041936 0.0091237 0.3874822 0.0000251")
    assert_printed(found.analysis.training.model.intercepts, "3.786083")
    assert found.analysis.diagnostics[0].code == "separation"
    assert "“NV”" in found.analysis.diagnostics[0].message


def test_telco_has_seven_redundant_terms(explain, corpus):
    found = explain(corpus / "telco_churn.csv")
    assert len(found.analysis.training.unpenalised.redundant) == 7
    assert len(found.term_records()) == 24
    message = next(f.message for f in found.analysis.diagnostics if f.code == "redundant-terms")
    assert "“MultipleLines” (No phone service) can be worked out from “PhoneService”" in message
