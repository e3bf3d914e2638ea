"""The loops of `kernels.py`, compiled by numba and cached on disk. No index is checked here.

Ids are cast to unsigned, or numba would test each one for a negative to wrap round.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy import ndarray

from cnce_lite.kernels import Tables

AHEAD = 2  # while one example is worked on, the vectors of a later one are on their way
IN_CACHE = 2**19  # bytes: a table this small is close at hand already

# Argument types, in which "real" stands for either width of float.
IDS, ID_TABLE = (f"Array(int64, {ndim}, 'C', readonly=True)" for ndim in (1, 2))
REALS, REAL_TABLE = (f"Array(real, {ndim}, 'C', readonly=True)" for ndim in (1, 2))


def _compile(*arguments: str) -> Callable[[Callable], Callable]:
    """Compile at import, so that no training run is charged for it."""
    signatures = [f"({', '.join(arguments)})".replace("real", f"float{bits}") for bits in (32, 64)]
    # Reordering sums lets them use vector instructions; NaN and infinity keep their meaning.
    return numba.njit(signatures, cache=True, fastmath={"reassoc", "contract"})


@intrinsic
def _prefetch(_: Any, address: numba.types.Type) -> tuple:
    """Ask the processor for the cache line at an address. It is only a hint, and cannot fault."""

    def emit(_: Any, builder: ir.IRBuilder, __: Any, arguments: list) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # The flags say: to be read, kept in every cache, and data rather than code.
        builder.call(hint, [builder.inttoptr(arguments[0], pointer), flag(0), flag(3), flag(1)])

    return numba.void(address), emit


@numba.njit
def _send_for(table: ndarray, row: int) -> None:
    """Start a row on its way from memory: these loops would otherwise spend most time waiting."""
    if table.nbytes <= IN_CACHE:
        return
    start, length = np.int64(table.ctypes.data), table.strides[0]
    for quarter in range(4):  # all of a row of 64 float32; the processor sees to longer ones
        _prefetch(start + row * length + quarter * (length // 4))


@_compile(f"Tuple(({REAL_TABLE}, {REAL_TABLE}, {REALS}))", IDS, ID_TABLE, REALS)
def gather_scores(tables: Tables, context: ndarray, candidates: ndarray, r: ndarray) -> ndarray:
    contexts, items, bias = tables
    scores = np.empty(candidates.shape, items.dtype)
    for b in range(len(context)):
        i, soon = np.uint64(context[b]), min(b + AHEAD, len(context) - 1)
        _send_for(contexts, context[soon])
        for c in range(candidates.shape[1]):
            _send_for(items, candidates[soon, c])
            j, dot = np.uint64(candidates[b, c]), items.dtype.type(0)
            for d in range(items.shape[1]):
                dot += contexts[i, d] * items[j, d]
            scores[b, c] = r[b] * dot + bias[j]
    return scores


@_compile("Tuple((real[:, ::1], real[:, ::1], real[::1]))", IDS, ID_TABLE, REALS, REAL_TABLE)
def scatter_step(
    tables: Tables, context: ndarray, candidates: ndarray, r: ndarray, descent: ndarray
) -> None:
    contexts, items, bias = tables
    n_rows, dim = len(context), items.shape[1]
    context_rows = np.empty((n_rows, dim), items.dtype)
    d_contexts = np.empty((n_rows, dim), items.dtype)
    for b in range(n_rows):  # read all that the derivatives need before any vector moves
        i, soon = np.uint64(context[b]), min(b + AHEAD, n_rows - 1)
        _send_for(contexts, context[soon])
        for d in range(dim):
            context_rows[b, d], d_contexts[b, d] = contexts[i, d], 0
        for c in range(candidates.shape[1]):
            _send_for(items, candidates[soon, c])
            j, weight = np.uint64(candidates[b, c]), r[b] * descent[b, c]
            for d in range(dim):
                d_contexts[b, d] += weight * items[j, d]
    for b in range(n_rows):
        i, soon = np.uint64(context[b]), min(b + AHEAD, n_rows - 1)
        _send_for(contexts, context[soon])
        for c in range(candidates.shape[1]):
            _send_for(items, candidates[soon, c])
            j, weight = np.uint64(candidates[b, c]), r[b] * descent[b, c]
            bias[j] += descent[b, c]
            for d in range(dim):
                items[j, d] += weight * context_rows[b, d]
        for d in range(dim):
            contexts[i, d] += d_contexts[b, d]


@_compile("real[:, ::1]", IDS, REAL_TABLE)
def scatter_add(table: ndarray, ids: ndarray, vectors: ndarray) -> None:
    for b in range(len(ids)):
        row = np.uint64(ids[b])
        for d in range(table.shape[1]):
            table[row, d] += vectors[b, d]
