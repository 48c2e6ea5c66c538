"""Free text as weighted words, and as the character n-grams of words that are rare or new."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from logit_lab.columns import ColumnFormat
from logit_lab.columns.formats import Items, Words
from logit_lab.columns.words import END, GRAM, START, character_grams, incidence
from logit_lab.features.encoders.base import Notes
from logit_lab.features.encoders.items import ItemsEncoder
from logit_lab.features.meaning import Embedding, Meaning
from logit_lab.features.terms import Term

MAX_WORDS = 50_000
MAX_GRAMS = 10_000
# A word's own column beside its n-grams, whose weights have length 1; and that of a number or
# symbol, which has none to add to it.
_OWN_WEIGHT, _BARE_WEIGHT = 0.5, 1.5
# Part of model format 2. At full weight, rare words drown the telling ones of a short message.
_UNKNOWN_SHARE = 0.5


@dataclass(frozen=True)
class TextEncoder(ItemsEncoder):
    """Words, weighted by smoothed inverse document frequency, with rows scaled to length 1.

    Keys that begin with `GRAM` are character n-grams. A word with no key of its own weighs half
    as much as the rarest word, and that weight is shared among its n-grams.
    """

    idf: tuple[float, ...]
    embedding: Embedding | None = None
    noun = "word"

    @classmethod
    def learn(cls, format: ColumnFormat, column: Items) -> Self:
        return cls(format, *_vocabulary(column.matrix, column.keys, MAX_WORDS))

    def is_sound(self) -> bool:
        return self.kind == "text" and len(self.idf) == len(self.keys)

    @cached_property
    def is_gram(self) -> np.ndarray:
        """Which keys are character n-grams."""
        return np.array([key.startswith(GRAM) for key in self.keys], bool)

    def item_names(self, item: int) -> tuple[str, str | None, str]:
        key = self.keys[item]
        return self.name, key, f"{self.name}: “{key}”"

    def show(self, value: float) -> str:
        return show_token(self.keys[int(value)])

    def transform(self, column: Items) -> Any:
        weighted, loadings = self.factorised(column)
        return weighted @ loadings

    def embed(self, column: Words) -> np.ndarray | None:
        return self.embedding.vectors(column) if self.embedding else None

    def main_terms(self, n_rows: int) -> list[Term]:
        meaning = [Meaning(self.name, self.embedding.size)] if self.embedding else []
        return [*super().main_terms(n_rows), *meaning]

    def notes(self, column: Items, encoded: Any, terms: list[Term]) -> Notes:
        for rows, note in super().notes(column, encoded, terms):
            yield rows, "no word known from training" if self.embedding else note

    def factorised(self, column: Items) -> tuple[Any, Any]:
        """The design as a product: rows by the column's own words, and those words by `keys`."""
        from scipy import sparse

        own = np.array([self._places.get(word, -1) for word in column.keys.tolist()], int)
        known, loadings = np.flatnonzero(own >= 0), self._gram_loadings(column, own >= 0)
        weights = (np.diff(loadings.indptr) > 0) * _UNKNOWN_SHARE * max(self.idf, default=0.0)
        weights[known] = np.array(self.idf)[own[known]]
        shares = self._own_shares(loadings)[known]
        loadings += sparse.csr_array((shares, (known, own[known])), loadings.shape)
        weighted = sparse.csr_array(column.matrix @ sparse.diags_array(weights))
        weighted.eliminate_zeros()
        lengths = np.sqrt(weighted.multiply(weighted).sum(axis=1))
        weighted.data /= np.repeat(lengths, np.diff(weighted.indptr))
        return weighted, loadings

    def _own_shares(self, loadings: Any) -> np.ndarray:
        """Each word's loading on its own column, given those on n-grams."""
        return np.ones(loadings.shape[0])

    def _gram_loadings(self, column: Items, is_known: np.ndarray) -> Any:
        return self._spelled(column.keys, ~is_known & (_counts(column.matrix) > 0))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {key: place for place, key in enumerate(self.keys)}

    def _spelled(self, words: np.ndarray, wanted: np.ndarray) -> Any:
        """Words by `keys`: the known n-grams of each `wanted` word, weighted, with length 1."""
        places, found = self._places, [list[int]()] * len(words)
        for i in np.flatnonzero(wanted & self.is_gram.any()).tolist():
            found[i] = [places[g] for g in character_grams(str(words[i])) if g in places]
        matrix = incidence(found, len(self.keys))
        matrix.data = np.array(self.idf)[matrix.indices]
        matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
        return matrix


class SubwordEncoder(TextEncoder):
    """The encoder for fitting, in which known words load on their n-grams too, as in fastText.

    Word forms then share what is learned. The design is linear in the words, so `folded` can give
    each known word one coefficient with the same scores.
    """

    @classmethod
    def learn(cls, format: ColumnFormat, column: Items) -> Self:
        words, idf = _vocabulary(column.matrix, column.keys, MAX_WORDS)
        used, places = np.flatnonzero(_counts(column.matrix)), dict[str, int]()
        found = [
            [places.setdefault(gram, len(places)) for gram in character_grams(word)]
            for word in column.keys[used].tolist()
        ]
        in_rows = column.matrix[:, used] @ incidence(found, len(places))
        grams, gram_idf = _vocabulary(in_rows, np.array(list(places), str), MAX_GRAMS)
        return cls(format, words + grams, idf + gram_idf)

    def folded(self, coefficients: np.ndarray) -> tuple[TextEncoder, np.ndarray]:
        """The plain encoder, and its coefficients for the same scores."""
        loadings = self._spelled(np.array(self.keys, str), ~self.is_gram)
        own = np.where(self.is_gram, 1.0, self._own_shares(loadings))[:, None] * coefficients
        return TextEncoder(
            self.format, self.keys, self.idf, self.embedding
        ), own + loadings @ coefficients

    def _own_shares(self, loadings: Any) -> np.ndarray:
        return np.where(np.diff(loadings.indptr) > 0, _OWN_WEIGHT, _BARE_WEIGHT)

    def _gram_loadings(self, column: Items, is_known: np.ndarray) -> Any:
        return self._spelled(column.keys, _counts(column.matrix) > 0)


def learn_text(format: ColumnFormat, column: Words) -> TextEncoder:
    """The encoder that the column asks for, fitted to its training rows."""
    encoder = (SubwordEncoder if column.by_spelling else TextEncoder).learn(format, column)
    return replace(encoder, embedding=Embedding.installed()) if column.by_meaning else encoder


def show_token(token: str) -> str:
    """A word, or another token of a text, as a sentence names it."""
    if token.startswith("#"):
        return f"a number of {len(token)} digits"
    if token.startswith(GRAM):
        return f"the letters “{token.strip(GRAM + START + END)}” in a rare word"
    if token.startswith(START) or token.endswith(END):
        place = "start" if token.startswith(START) else "end"
        return f"“{token.strip(START + END)}” at the {place} of a phrase"
    return f"“{token}”"


def _counts(matrix: Any) -> np.ndarray:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def _vocabulary(matrix: Any, keys: np.ndarray, most: int) -> tuple[tuple, tuple]:
    """The commonest keys, and their inverse document frequencies."""
    counts = _counts(matrix)
    commonest = np.sort(np.argsort(-counts, kind="stable")[:most])
    # A word of one row alone teaches nothing, and would copy that row into the model file.
    kept = commonest[counts[commonest] > 1]
    idf = 1 + np.log((1 + matrix.shape[0]) / (1 + counts[kept]))
    return tuple(keys[kept].tolist()), tuple(idf.tolist())
