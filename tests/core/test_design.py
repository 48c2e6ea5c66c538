import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from logit_core import Categories, Design


def mixed(seed, n):
    """A design of every kind of block, and the same as a plain array."""
    random = np.random.default_rng(seed)
    blocks, plain = [], []
    for kind in random.choice(["C", "F", "int", "levels", "levels", "constant", "sparse"], 7):
        width = int(random.integers(0, 6))
        if kind in ("levels", "constant"):
            codes = random.integers(-1, width, n).astype(np.int8)
            codes = np.broadcast_to(codes[0], n) if kind == "constant" else codes
            blocks.append(Categories(codes, width))
            plain.append(codes[:, None] == np.arange(width))
            continue
        values = random.integers(-2, 3, (n, width)) * (1 if kind == "int" else random.random())
        forms = {"sparse": sparse.csc_array, "F": np.asfortranarray}
        blocks.append(forms.get(kind, np.array)(values))
        plain.append(values)
    return Design(*blocks), np.hstack(plain, dtype=float), random


@given(st.integers(0, 10**6), st.sampled_from([1, 7, 900, 40_000]))
def test_products_equal_those_of_the_plain_array(seed, n):
    design, X, random = mixed(seed, n)
    B, R = random.normal(size=(X.shape[1], 3)), random.normal(size=(n, 3))
    assert (design.n_rows, design.n_columns) == X.shape
    assert_array_equal(design.to_dense(), X)
    assert_array_equal(Design(X[:, :0], *design.blocks).to_dense(), X)
    for columns in (slice(None), 0):
        assert_allclose(design.times(B[:, columns]), X @ B[:, columns], atol=1e-10)
        assert_allclose(design.transpose_times(R[:, columns]), X.T @ R[:, columns], atol=1e-8)
    for weights in (R[:, 0], R[:, 0] ** 2):
        assert_allclose(design.gram(weights), X.T @ (X * weights[:, None]), atol=1e-8)


@given(st.integers(0, 10**6))
def test_rows_and_columns_are_taken_as_numpy_takes_them(seed):
    design, X, random = mixed(seed, 30)
    for rows in (slice(3, 20, 2), random.integers(30, size=40), random.random(30) < 0.5, []):
        assert_array_equal(design.take_rows(rows).to_dense(), X[rows])
    p = X.shape[1]
    for columns in (slice(1, None), np.tile(random.permutation(p), 2), random.random(p) < 0.5, []):
        assert_array_equal(design.take_columns(columns).to_dense(), X[:, columns])


def test_narrow_codes_do_not_overflow_when_joined():
    codes = np.tile(np.arange(-1, 127, dtype=np.int8), 400)
    design = Design(Categories(codes, 127), Categories(codes % 3, 3), Categories(codes, 300))
    assert_array_equal(design.transpose_times(np.ones(len(codes))), design.to_dense().sum(0))


def test_blocks_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match="same number of rows"):
        Design(np.ones((3, 1)), np.ones((4, 1)))
    with pytest.raises(ValueError, match="Category codes"):
        Design(Categories(np.array([0, 2]), 2))
