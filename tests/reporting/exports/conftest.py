import os
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from logit_lab.analysis import analyze
from logit_lab.columns import ColumnFormat
from logit_lab.modelling.cutoff_rules import Fixed
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import table_from_cells

AWKWARD = ["=1+1", "<b>x</b>", "**x**", "> 50", "a*b", "axb", "1", "{=2}", 'say "hi"', "Straße"]


def generated_cells(n=700):
    """Generated rows with awkward names and labels, blanks, a rare label, dates and a curve."""
    rng = np.random.default_rng(0)
    x, z, day = rng.normal(size=n), rng.normal(-50, 10, n), rng.integers(19_000, 20_000, n)
    label, gene, size = rng.integers(0, 10, n), rng.integers(0, 3, n), rng.integers(0, 4, n)
    score = 1.5 * x**2 - 1.5 + (z + 50) / 10 * (gene == 1) + np.sin(label) + (day - 19_500) / 400
    score += rng.logistic(size=n) + gene / 2 - size / 3
    month = day.astype("datetime64[D]").astype("datetime64[M]").astype(int) % 12
    score += 2.5 * (day % 7 < 2) - 2.5 * (month < 3)

    def with_blanks(cells):
        return [cell if rng.random() > 0.08 else "" for cell in cells]

    return {
        "=x": with_blanks(f"{value:.3f}" for value in x),
        "<i>z</i>": [f"{value:.1f}" if i % 30 else "-99" for i, value in enumerate(z)],
        "day": with_blanks(str(np.datetime64(int(value), "D")) for value in day),
        "label": ["rare", "scarce", *with_blanks(AWKWARD[i] for i in label[2:])],
        "gene": [("AA", "Aa", "aa")[i] for i in gene],
        "size": [("0", "1.5", "7", "True")[i] for i in size],
        "two": ["=2+2" if value > 0 else "-1" for value in score],
        "three": [("1", "> 50", "</script><b>y</b>")[i] for i in np.digitize(score, [-1, 1])],
    }


def bent_outcome(cells):
    """An outcome with a curve for each gene, and a surface over the number and the date."""
    x = np.array([float(cell or 0) for cell in cells["=x"]])
    day = np.array([cell or "2023-05-23" for cell in cells["day"]], "datetime64[D]").astype(int)
    score = 3 * np.cos(2 * x) * (np.array(cells["gene"]) == "Aa") + 4 * np.tanh(x) * np.cos(
        day / 150
    )
    return np.where(np.random.default_rng(0).logistic(size=len(x)) < score, "=2+2", "-1").tolist()


@pytest.fixture(scope="session")
def analyses():
    cells = generated_cells()
    table = table_from_cells("<u>rows</u>.csv", cells)
    formats = (
        ColumnFormat("<i>z</i>", "number", missing=("-99",)),
        ColumnFormat("size", "category"),
    )
    two = {"target": "two", "positive": "=2+2", "ignore": ("three",), "formats": formats}
    pairs = (("<i>z</i>", "gene"), ("=x", "day"), ("gene", "size"))
    recipes = {
        "straight": Recipe(**two, shape="straight"),
        "curved": Recipe(**two, curves=("=x", "day"), interactions=pairs),
        "explain": Recipe(**two, goal="explain"),
        "many": Recipe(target="three", ignore=("two",), formats=formats, curves=("=x",)),
    }
    recipes["ordered"] = replace(recipes["many"], ordered=("1", "> 50", "</script><b>y</b>"))
    with threadpool_limits(1):  # on a busy machine, threads make these small fits far slower
        made = {name: analyze(table, recipe) for name, recipe in recipes.items()}
        bent = table_from_cells("<u>rows</u>.csv", cells | {"two": bent_outcome(cells)})
        made["surfaces"] = analyze(bent, Recipe(**two))
    made["curved"] = made["curved"].with_cutoff(Fixed(0.3))
    rng, filler = np.random.default_rng(1), ["the", "a", "of", "to", "see", "you", "at", "home"]
    texts = [" ".join([*rng.choice(filler, 7), ("lunch", "prize")[i % 2]]) for i in range(120)]
    messages = table_from_cells("texts.csv", {"text": texts, "kind": ["ham", "spam"] * 60})
    recipe = Recipe(target="kind", positive="spam", formats=(ColumnFormat("text", "text"),))
    return made | {"text": analyze(messages, recipe)}


@pytest.fixture(scope="session")
def libreoffice(tmp_path_factory):
    """Opens files, given by name, in LibreOffice, and gives the paths that it saved them at."""
    program = shutil.which("soffice")
    if not program:
        if os.environ.get("CI"):
            pytest.fail("CI must install LibreOffice (soffice)")
        pytest.skip("install LibreOffice (soffice) to recompute the spreadsheets")
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"

    def resave(files):
        folder = tmp_path_factory.mktemp("sheets")
        for name, data in files.items():
            (folder / name).write_bytes(data)
        command = [program, profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved"]
        subprocess.run([*command, *files], cwd=folder, check=True, capture_output=True, timeout=180)
        return {name: (folder / "saved" / name).with_suffix(".xlsx") for name in files}

    return resave
