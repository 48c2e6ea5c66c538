"""Accuracy, time and model size on public texts, by words and by meaning.

Run `python -m benchmarks.text` with LOGIT_LAB_CORPUS set. `--text meaning` downloads the embedding.
"""

import argparse
import os
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from logit_lab.analysis import analyze
from logit_lab.modelling.recipe import Recipe
from logit_lab.reading import Table, read_table
from logit_lab.storage.model_file import save_model

SETS = ("banking-770", "waimai-200", "waimai-1000", "waimai-8000", "spam-500", "spam-4000")


def draws(corpus: Path, name: str, n_draws: int) -> Iterator[tuple[Table, Table]]:
    """Training and test tables. banking77 has its own test file; others test on the rest."""
    source, size = name.split("-")
    for seed in range(n_draws):
        if source == "banking":
            train, test = (pd.read_csv(corpus / f"banking77_{x}.csv") for x in ("train", "test"))
            if size != "all":
                train = train.groupby("category").sample(int(size) // 77, random_state=seed)
        else:
            if source == "spam":
                rows = pd.read_csv(corpus / "spam.csv", encoding="latin-1")[["v2", "v1"]]
            else:
                rows = pd.read_csv(corpus / "waimai_10k.csv")[["review", "label"]]
            rows = rows.sample(frac=1, random_state=seed)
            train, test = rows[: int(size)], rows[int(size) :][:4_000]
        yield _table(train), _table(test)


def _table(rows: pd.DataFrame) -> Table:
    return read_table(rows.to_csv(index=False, header=["text", "label"]).encode(), "rows.csv")


def main() -> None:
    """Print a line for each set: the means over its draws."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS, help="such as spam-500, or banking-all")
    parser.add_argument("--text", choices=("words", "meaning"), default="words")
    parser.add_argument("--draws", type=int, default=3)
    options = parser.parse_args()
    recipe = Recipe(target="label")
    if options.text == "meaning":
        from logit_lab.embedding.files import download

        download()
        recipe = Recipe(target="label", text="meaning")
    print("| Set | Accuracy | Log-loss | CPU seconds | Model, MB |\n|---|--:|--:|--:|--:|")
    for name in options.sets:
        found = []
        for train, test in draws(Path(os.environ["LOGIT_LAB_CORPUS"]), name, options.draws):
            start = time.process_time()
            # With a test table, the model is trained once. Cross-validation takes five more.
            analysis = analyze(train, recipe, test)
            seconds, decision = time.process_time() - start, analysis.decision
            scores = decision.accuracy.value, decision.evaluation.log_loss.value
            found.append((*scores, seconds, len(save_model(analysis.model)) / 1e6))
        means = pd.DataFrame(found).mean()
        print("| {} | {:.1%} | {:.3f} | {:.1f} | {:.1f} |".format(name, *means), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
