"""Public files, against the row and class counts that their sources give."""

import numpy as np
import pytest

from logit_lab.columns import ColumnFormat, parse, profile_columns

# File: rows, outcome, class counts in level order, columns set aside.
FILES = {
    "titanic_train.csv": (891, "Survived", [549, 342], "PassengerId Name Ticket Cabin"),
    "telco_churn.csv": (7043, "Churn", [5174, 1869], "customerID"),
    "adult.data": (32561, "column_15", [24720, 7841], ""),
    "adult.test": (16281, "column_15", [12435, 3846], ""),
    "breast_cancer_data.csv": (569, "diagnosis", [357, 212], "id"),
    "penguins.csv": (344, "species", [152, 68, 124], ""),
    "spam.csv": (5572, "v1", [4825, 747], "column_3 column_4 column_5"),
    "watermelon3_gbk.csv": (17, "好瓜", [9, 8], ""),
    "watermelon3_utf8bom.csv": (17, "好瓜", [9, 8], "编号"),
    "ex2data2.txt": (118, "column_3", [60, 58], ""),
    "bankloan.xls": (700, "x9", [517, 183], ""),
    "ucla_binary.csv": (400, "admit", [273, 127], ""),
    "Default.csv": (10000, "default", [9667, 333], "column_1"),
    "endometrial.csv": (79, "HG", [49, 30], ""),
    "hsbdemo.csv": (200, "prog", [105, 45, 50], "column_1 id cid"),
    "lowbwt_labelled.csv": (189, "low", [59, 130], "id"),
    "challenger_data.csv": (25, "Damage Incident", [16, 7, 1], ""),
    "heart_scale": (270, "label", [150, 120], ""),
    "agaricus_zero_based.txt.train": (6513, "label", [3373, 3140], "feature_87"),
    "agaricus_zero_based.txt.test": (1611, "label", [835, 776], "feature_87"),
    "iris.scale": (150, "label", [50, 50, 50], ""),
    "reuters_acq_train.dat": (2000, "label", [1000, 1000], ""),
    "reuters_acq_test.dat": (600, "label", [300, 300], ""),
    "svmlight_example3_qid.dat": (12, "label", [6, 3, 2, 1], ""),
}


@pytest.mark.parametrize("name", FILES)
def test_file(read, corpus, name):
    n_rows, outcome, counts, aside = FILES[name]
    table = read((corpus / name).read_bytes())
    codes = parse(table, ColumnFormat(outcome, "category")).codes
    assert (table.n_rows, np.bincount(codes[codes >= 0]).tolist()) == (n_rows, counts)

    profiles = profile_columns(table)
    assert [column for column, profile in profiles.items() if not profile.used] == aside.split()
    assert [c for c, p in profiles.items() if p.repeating_id] == ["cid"] * (name == "hsbdemo.csv")
    assert not any(p.findings for column, p in profiles.items() if column != outcome)
    assert all(note.severity == "info" for note in table.notes)
