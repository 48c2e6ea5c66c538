"""Free text by words and their spelling, on generated messages."""

import numpy as np
import pytest

from logit_lab.analysis import analyze
from logit_lab.columns import ColumnFormat
from logit_lab.columns.words import character_grams, segment, split_tokens
from logit_lab.features.rows import EncodedRows
from logit_lab.modelling import text
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.modelling.training import train
from logit_lab.reading.table import table_from_cells
from logit_lab.reporting.explanation import Explanation
from logit_lab.reporting.reasons import top_reasons
from logit_lab.storage.model_file import load_model, save_model

RECIPE = Recipe(target="kind", positive="b", formats=(ColumnFormat("text", "text"),))


def messages(a, b, filler, joiner=" ", n=120):
    rng = np.random.default_rng(0)
    texts = [
        joiner.join([*rng.choice(filler, 3), rng.choice((a, b)[i % 2]), rng.choice(filler)])
        for i in range(n)
    ]
    return table_from_cells("generated.csv", {"text": texts, "kind": ["a", "b"] * (n // 2)})


def scored(model, *texts):
    return score(model, table_from_cells("new.csv", {"text": texts}))


FILLER = ["my", "the", "is", "please", "today", "hello", "about", "now"]
ENGLISH = messages(["delivery", "delivered"], ["refund", "refunded"], FILLER)


@pytest.fixture(scope="module")
def english():
    return analyze(ENGLISH, RECIPE)


def test_tokens_of_model_format_2():
    assert character_grams("cat") == ["~<ca", "~cat", "~at>", "~<cat", "~cat>"]
    assert character_grams("####") == character_grams("好吃") == character_grams("12") == []
    assert split_tokens("好吃, OK") == ["ok", "好", "吃", "好吃", "<好", "吃>"]


def test_typos_and_new_forms_are_read_and_named_whole(english):
    rows = scored(english.model, "hello refunnd", "delivering today")
    assert rows.probabilities[0, 1] > 0.8 > 0.2 > rows.probabilities[1, 1]
    assert top_reasons(rows)[0].to_pylist() == [
        "text has “refunnd” (raises)",
        "text has “delivering” (lowers)",
    ]
    assert {item.name for item in Explanation(english).effects[0].items} <= {
        f"“{word}”" for word in (*FILLER, "delivery", "delivered", "refund", "refunded")
    }


def test_folding_and_saving_keep_the_scores_of_the_fit(english):
    fitted = train(english.training.data, english.training.plan).model
    rows = scored(load_model(save_model(english.model), "m"), "my refunds delivered", "", "zz")
    encoded = EncodedRows.of(fitted.encoder.inputs, rows.columns, 3)
    assert rows.probabilities == pytest.approx(fitted.probabilities(encoded), abs=1e-12)


def test_much_text_gets_no_grams(monkeypatch):
    monkeypatch.setattr(text, "MOST_SPELLED_WORDS", 100)
    assert not analyze(ENGLISH, RECIPE).model.encoder.inputs["text"].is_gram.any()


def test_chinese_is_explained_by_real_words():
    words = ["今天", "外卖", "米饭", "我们", "觉得", "难吃", "失望", "美味", "满意"]
    analysis = analyze(messages(words[5:7], words[7:], words[:5], ""), RECIPE)
    names = {item.name.strip("“”") for item in Explanation(analysis).effects[0].items}
    assert set(words[5:]) <= names <= set(words)
    reasons = [reason[0].as_py() for reason in top_reasons(scored(analysis.model, "我们觉得失望"))]
    assert reasons[0] == "text has “失望” (lowers)"
    assert all(reason.split("“")[1].split("”")[0] in words for reason in reasons if reason)


@pytest.mark.parametrize("phrase", ["味道不错", "料理がとても美味しい", "อร่อยมาก"])
def test_segments_cover_their_phrase(phrase):
    assert "".join(segment(phrase)) == phrase
