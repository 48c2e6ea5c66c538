"""Testing a model that has learned from labels given in review.

The model chose those rows, so they are no fair sample. New labels are only trained on. Changed
ones are trained on as changed but scored as filed, since only labels that it disputed were checked.
"""

from dataclasses import replace

import numpy as np

from logit_lab.evaluation.splitters import CrossValidation, Split, Splitter
from logit_lab.findings import InputError
from logit_lab.modelling.preparation import prepare
from logit_lab.modelling.training import TrainingRun
from logit_lab.reading import Table


def fair_test(
    training: TrainingRun, table: Table, splitter: Splitter, splits: list[Split] | None
) -> tuple[Table, np.ndarray, list[Split]]:
    """The table and labels to score against, and splits that test only rows labelled in the file.

    The folds are those that the file alone would get, so that scores before and after compare.
    """
    assert table.original is not None
    data, filed = training.data, prepare(table.original, training.plan.chosen)
    by_number = np.full(max(filed.row_numbers.max(), table.row_numbers.max()) + 1, -1)
    by_number[filed.row_numbers] = training.plan.outcome.codes(filed)
    labels = by_number[table.row_numbers[data.rows]]
    is_fair = labels >= 0
    if splits is None and isinstance(splitter, CrossValidation) and is_fair.any():
        fair, added, splits = np.flatnonzero(is_fair), np.flatnonzero(~is_fair), []
        own = replace(training, data=replace(data.take(fair), labels=labels[fair]))
        for split in splitter.splits(own):
            test, more = fair[split.test], added
            if data.groups is not None:
                more = added[~np.isin(data.groups[added], data.groups[test])]
            splits.append(Split(np.sort(np.r_[fair[split.train], more]), test, split.repeat))
    splits = [s._replace(test=s.test[is_fair[s.test]]) for s in splits or splitter.splits(training)]
    if not (splits := [split for split in splits if len(split.test)]):
        raise InputError("All the rows to test on were labelled in review, and are no fair test.")
    return filed if np.array_equal(filed.row_numbers, table.row_numbers) else table, labels, splits
