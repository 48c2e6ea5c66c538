"""What each column holds, and its cells as numbers, labels or texts."""

from logit_lab.columns.formats import ColumnFormat, Kind, Labels, Numbers, Texts
from logit_lab.columns.labels import find_label, label_key, match_labels
from logit_lab.columns.parsing import parse
from logit_lab.columns.profiles import Profile, profile_column, profile_columns

__all__ = [
    "ColumnFormat",
    "Kind",
    "Labels",
    "Numbers",
    "Profile",
    "Texts",
    "find_label",
    "label_key",
    "match_labels",
    "parse",
    "profile_column",
    "profile_columns",
]
