"""How labels and words are normalised is part of model format 1. Never edit these tables.

A saved model holds the keys of its labels and words, and new rows are matched to them through
`label_key` and `split_words`. Were a spelling to get another key, a version 1 file would take a
known label for an unknown one, and give another probability with no error. A better rule needs a
new format version, and version 1 files must go on being scored by this one.
"""

import pytest

from logit_lab.columns import label_key
from logit_lab.columns.words import split_words

LABEL_KEYS = {
    # Case, padding, invisible marks and typography
    " New \t York ": "new york",
    "New\u00a0York": "new york",
    "\ufeffRo\u200bm\u00ade": "rome",
    "Straße": "strasse",
    "Cafe\u0301": "caf\u00e9",
    "İ": "i\u0307",
    "ＡＢＣ": "abc",
    "m²": "m2",
    "Don’t “know”": 'don\'t "know"',
    "18–24": "18-24",
    "18—24": "18—24",
    "a_b-c": "a_b-c",
    # Closing full stops
    "Dr. ": "dr",
    "U.S.A.": "u.s.a",
    "...": "...",
    ".": ".",
    "": "",
    # Short forms
    "Y": "yes",
    "n.": "no",
    "YES": "yes",
    "TRUE": "true",
    "T": "t",
    "N/A": "n/a",
    # A doubled letter keeps its case
    "AA": "AA",
    " Aa": "Aa",
    "aa": "aa",
    "AB": "ab",
    # Numerals
    "1": "1",
    "+1.0": "1",
    "1.": "1",
    "042": "42",
    "0042": "42",
    "100": "100",
    ".50": "0.5",
    "2,5": "2.5",
    "1,000": "1,000",
    "1,0000": "1",
    "1E3": "1000",
    "1e100": "1e100",
    "−3": "-3",
    "-0.0": "0",
    "１２": "12",
    "12345678901234567890123456789012": "12345678901234567890123456789012",
    "5%": "5%",
    "<3": "<3",
}
WORDS = {
    "": [],
    "Free FREE entry": ["free", "free", "entry"],
    "don't e-mail snake_case": ["don", "t", "e", "mail", "snake", "case"],
    "Straße Cafe\u0301 ＷＩＮ ﬁne": ["straße", "caf\u00e9", "win", "fine"],
    "7 42 100 0800 3.14": ["7", "42", "###", "####", "3", "14"],
    "win2day": ["win", "2", "day"],
    "$5 £ € ¥ 10%!? a@b #&*": ["$", "5", "£", "€", "¥", "10", "%", "!", "?", "a", "@", "b"],
    "ok😀 ❤": ["ok", "😀"],
    "a" * 31: ["a" * 30, "a"],
    "1" * 33: ["#" * 30, "###"],
    "Привет, мир": ["привет", "мир"],
    "हिंदी भाषा।": ["हिंदी", "भाषा"],
    "很好吃 ok": ["ok", "很", "好", "吃", "很好", "好吃"],
    "ｶﾅ。す": ["カ", "ナ", "カナ", "す"],
    "ดี": ["ด", "ี", "ดี"],
}


@pytest.mark.parametrize(("spelling", "key"), LABEL_KEYS.items())
def test_the_label_keys_of_format_1(spelling, key):
    assert label_key(spelling) == key


@pytest.mark.parametrize(("text", "words"), WORDS.items())
def test_the_words_of_format_1(text, words):
    assert split_words(text) == words
