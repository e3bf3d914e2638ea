"""Both sets of loops against plain indexing, at every length that vector instructions split."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from oracles import quick

from cnce_lite import Bilinear, kernels, losses


@settings(quick, max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    shape=st.tuples(st.integers(0, 9), st.integers(0, 7)),
    dim=st.sampled_from([1, 3, 4, 16, 31, 32, 37, 64, 100]),
    tied=st.booleans(),
    dtype=st.sampled_from([np.float32, np.float64]),
)
def test_the_loops_match_plain_indexing(both_paths, shape, dim, tied, dtype):
    rng, loops = np.random.default_rng(dim), kernels.fastest()
    contexts, items, bias, r, descent = (
        rng.normal(size=size).astype(dtype) for size in [(5, dim), (5, dim), 5, shape[0], shape]
    )
    tables = contexts, contexts if tied else items, bias
    context, candidates = rng.integers(5, size=shape[0]), rng.integers(5, size=shape)
    tolerance = {"atol": 1000 * np.finfo(dtype).eps}

    old_contexts, old_items, old_bias = (table.astype(float) for table in tables)
    new_contexts, new_bias = old_contexts.copy(), old_bias.copy()
    new_items = new_contexts if tied else old_items.copy()
    scores = np.empty(shape)
    for (b, c), j in np.ndenumerate(candidates):
        i = context[b]
        scores[b, c] = r[b] * old_contexts[i] @ old_items[j] + old_bias[j]
        new_contexts[i] += old_items[j] * descent[b, c] * r[b]
        new_items[j] += old_contexts[i] * descent[b, c] * r[b]
        new_bias[j] += descent[b, c]

    found = loops.gather_scores(tables, context, candidates, r)
    assert found.dtype == dtype
    assert_allclose(found, scores, **tolerance)
    loops.scatter_step(tables, context, candidates, r, descent)
    for table, expected in zip(tables, (new_contexts, new_items, new_bias), strict=True):
        assert_allclose(table, expected, **tolerance)

    vectors = rng.normal(size=(len(context), dim)).astype(dtype)
    loops.scatter_add(contexts, context, vectors)
    np.add.at(new_contexts, context, vectors)
    assert_allclose(contexts, new_contexts, **tolerance)


def test_looking_ahead_stays_in_bounds(tmp_path):
    pytest.importorskip("numba")
    script = """
import numpy as np, pytest
from cnce_lite import Bilinear, _compiled
model = Bilinear(3, 5)
for rows in range(4):
    ids = np.full(rows, 2), np.full((rows, 2), 2)
    model.step(*ids, model.scores(*ids), 0.1)
with pytest.raises(IndexError):  # so the bounds really are being checked
    _compiled.scatter_add(model.item_vectors, np.array([3]), model.item_vectors[:1])
"""
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=os.environ | checked, check=True)


def test_a_second_process_loads_the_loops_from_the_cache():
    pytest.importorskip("numba")
    kernels.fastest()
    script = """
from cnce_lite._compiled import gather_scores, scatter_add, scatter_step
for loop in gather_scores, scatter_add, scatter_step:
    assert loop.stats.cache_hits and not loop.stats.cache_misses, loop
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_vectors_start_on_a_cache_line(dtype):
    for n_items in range(2, 12):
        model = Bilinear(n_items, 3, dtype=dtype)
        assert model.context_vectors.ctypes.data % 64 == model.item_vectors.ctypes.data % 64 == 0
        assert_array_equal(kernels.aligned(model.item_vectors), model.item_vectors, strict=True)


def test_the_softmax_leaves_numpys_settings_as_they_were():
    before = np.getbufsize()
    losses.softmax(Bilinear(4).scores([0]), [1])
    assert np.getbufsize() == before
