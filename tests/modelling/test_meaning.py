"""Text by meaning, with the real default embedding, on generated sentences."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import huggingface_hub
import numpy as np
import pytest

from logit_lab.analysis import analyze
from logit_lab.cli import main
from logit_lab.columns import ColumnFormat
from logit_lab.embedding import files, runtime
from logit_lab.findings import InputError
from logit_lab.modelling.recipe import Recipe
from logit_lab.modelling.scoring import score
from logit_lab.reading.table import table_from_cells
from logit_lab.reporting.exports.predictions import prediction_table
from logit_lab.reporting.exports.reports import REPORTS
from logit_lab.reporting.saved import model_file
from logit_lab.storage.model_file import load_model
from tests.pages.visitor import Visitor

ANIMALS = "dog cat horse cow sheep goat pig lion tiger bear wolf fox deer rabbit mouse monkey"
TOOLS = (
    "hammer saw drill wrench pliers chisel shovel rake axe ladder clamp nail bolt knife file hoe"
)
TEXTS = [f"we talked about the {word} all day" for word in f"{ANIMALS} {TOOLS}".split()]
KINDS = ["animal"] * 16 + ["tool"] * 16
TABLE = table_from_cells("generated.csv", {"text": TEXTS, "kind": KINDS})
CSV = "text,kind\n" + "".join(f"{text},{kind}\n" for text, kind in zip(TEXTS, KINDS, strict=True))
RECIPE = Recipe("kind", "tool", formats=(ColumnFormat("text", "text"),), text="meaning")
NEW = ["we talked about the zebra all day", "we talked about the screwdriver all day"]


def scored(model, texts):
    return score(model, table_from_cells("new.csv", {"text": texts}))


@pytest.fixture(scope="module")
def trained():
    try:
        files.download()
    except InputError:
        if os.environ.get("CI"):
            raise
        pytest.skip("the embedding cannot be downloaded")
    return analyze(TABLE, RECIPE)


@pytest.fixture
def requests(monkeypatch):
    """A machine with no embedding and no network. Gives the downloads that were tried."""
    tried = []

    def refuse(*arguments, **_):
        tried.append(arguments)
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    return tried


def test_words_never_seen_are_classified_by_meaning(trained):
    assert trained.decision.accuracy.value > 0.85
    rows = prediction_table(scored(trained.model, NEW), reasons=True, training=trained.training)
    assert rows["predicted"].to_pylist() == ["animal", "tool"]
    assert rows["reason_1"][1].as_py() == "the meaning of text (raises)"
    assert [text.split()[-1] for text in rows["similar_1"].to_pylist()] == ["animal", "tool"]
    assert all(report.build(trained) for report in REPORTS.values())


def test_a_row_does_not_depend_on_its_neighbours(trained):
    model = load_model(model_file(trained), "m.json")
    among = scored(model, [*TEXTS, "", "long " * 5_000, *NEW]).probabilities[-2:]
    alone = [scored(trained.model, [text]).probabilities[0] for text in NEW]
    assert among == pytest.approx(np.array(alone), abs=1e-6)


def test_each_distinct_text_is_embedded_once(trained, monkeypatch):
    own, seen = runtime.embedder(), []
    run = own._run
    monkeypatch.setattr(own, "_run", lambda ids: seen.append(len(ids)) or run(ids))
    analyze(table_from_cells("twice.csv", {"text": TEXTS * 2, "kind": KINDS * 2}), RECIPE)
    assert sum(seen) == len(TEXTS)


def test_an_embedding_that_does_not_help_is_dropped(trained, monkeypatch):
    rng, own = np.random.default_rng(0), runtime.embedder()
    monkeypatch.setattr(own, "_run", lambda ids: rng.normal(0, 0.05, (len(ids), own.size)))
    texts = [f"{text} {kind}" for text, kind in zip(TEXTS, KINDS, strict=True)]
    analysis = analyze(table_from_cells("told.csv", {"text": texts, "kind": KINDS}), RECIPE)
    assert analysis.model.encoder.inputs["text"].embedding is None
    assert "meaning-unused" in [finding.code for finding in analysis.findings]


def test_a_model_file_cannot_choose_the_embedding(trained, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", pytest.fail)
    file = json.loads(model_file(trained))
    assert file["columns"][0]["embedding"]["checksum"] == files.DEFAULT_CHECKSUM
    file["columns"][0]["embedding"] |= {"name": "someone/else", "checksum": "0" * 64}
    with pytest.raises(InputError, match="someone/else"):
        scored(load_model(json.dumps(file).encode(), "m.json"), NEW)


def test_scoring_never_downloads(trained, requests):
    with pytest.raises(InputError, match="logit-lab download"):
        scored(trained.model, NEW)
    assert not requests


def test_the_owners_folder_takes_the_place_of_the_hub(trained, monkeypatch, tmp_path):
    default, expected = files.installed(), scored(trained.model, NEW).probabilities
    monkeypatch.setenv(files.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(InputError, match="must hold"):
        scored(trained.model, NEW)
    (tmp_path / "model.onnx").write_bytes(b"cut short")
    (tmp_path / "tokenizer.json").write_bytes(default.tokenizer.read_bytes())
    with pytest.raises(InputError, match="damaged"):
        scored(trained.model, NEW)
    (tmp_path / "model.onnx").write_bytes(default.network.read_bytes())
    assert scored(trained.model, NEW).probabilities == pytest.approx(expected, abs=1e-6)


def test_with_no_network_training_goes_on_with_words(requests, tmp_path, capsys):
    analysis = analyze(TABLE, RECIPE)
    assert "meaning-unavailable" in [finding.code for finding in analysis.findings]
    words = analyze(TABLE, replace(RECIPE, text="words"))
    assert np.array_equal(analysis.model.coefficients, words.model.coefficients)
    assert not requests
    (tmp_path / "d.csv").write_text(CSV)
    assert main(["fit", str(tmp_path / "d.csv"), "--target", "kind", "--text", "meaning"]) == 0
    assert "could not be downloaded" in capsys.readouterr().err
    assert main(["download"]) == 2


def test_the_page_downloads_only_on_a_click(requests):
    visitor = Visitor()
    visitor.upload("", "generated.csv", CSV.encode())
    visitor.open("train")
    visitor.set("checkbox", "by meaning", True)
    assert visitor.session.recipe.text == "meaning" and not requests
    visitor.click("Download it (91 MB)")
    assert "could not be downloaded" in visitor.text and requests


def test_words_alone_import_none_of_the_libraries(tmp_path):
    (tmp_path / "d.csv").write_text(CSV)
    code = (
        "import sys; from logit_lab.cli import main; assert not main(['fit', sys.argv[1]]); "
        "assert not {'onnxruntime', 'tokenizers', 'huggingface_hub', 'rjieba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "d.csv"], check=True)
