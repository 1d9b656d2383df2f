"""Products of sparse rows with eight vectors at once, compiled for this processor by llvmlite.

SciPy's loops use no wide instructions, and LLVM does not find them unaided. So the loops are
written here in its own language. They read entries as they are, and compute in float64.
Only sparse tables import this module.
"""

import ctypes
import threading
from functools import cache
from typing import Any

import llvmlite.binding as llvm
import numpy as np

from eigenflow.maths.blocks import Array, slices
from eigenflow.maths.sparse import Matrix, check_structure

WIDTH = 8  # float64 values, which fill a line of the cache
_NUMBERS = {"float32": ("float", "fpext"), "float64": ("double", "bitcast")}

# For each row: score = (row @ vectors - centre) * weight. Then, unless `total` is null,
# total += outer(row, score), while the row is still in the cache.
_SOURCE = """
declare {V} @llvm.fmuladd.v8f64({V}, {V}, {V})

define void @run(i64 %rows, ptr %starts, ptr %indices, ptr %data, ptr %vectors, ptr %centre,
                 ptr %weights, ptr %scores, ptr %total) {{
entry:
  %zero = load {V}, ptr %centre, align 8
  %start = fneg {V} %zero
  %gathers_only = icmp eq ptr %total, null
  br label %row
row:
  %r = phi i64 [0, %entry], [%r.next, %score], [%r.next, %scatter]
  %r.next = add i64 %r, 1
  %is_done = icmp eq i64 %r, %rows
  br i1 %is_done, label %done, label %bounds
bounds:
  %first.at = getelementptr i64, ptr %starts, i64 %r
  %end.at = getelementptr i64, ptr %starts, i64 %r.next
  %first = load i64, ptr %first.at
  %end = load i64, ptr %end.at
  br label %gather
gather:
  %g = phi i64 [%first, %bounds], [%g.next, %gather.step]
  %sum = phi {V} [%start, %bounds], [%sum.next, %gather.step]
  %g.done = icmp eq i64 %g, %end
  br i1 %g.done, label %score, label %gather.step
gather.step:
  {gather}
  %sum.next = call {V} @llvm.fmuladd.v8f64({V} %g.entry, {V} %g.line, {V} %sum)
  br label %gather
score:
  %weight.at = getelementptr double, ptr %weights, i64 %r
  %weight = load double, ptr %weight.at
  %weight.one = insertelement {V} poison, double %weight, i32 0
  %weight.all = shufflevector {V} %weight.one, {V} poison, <8 x i32> zeroinitializer
  %own = fmul {V} %sum, %weight.all
  %own.at = getelementptr {V}, ptr %scores, i64 %r
  store {V} %own, ptr %own.at, align 8
  br i1 %gathers_only, label %row, label %scatter
scatter:
  %s = phi i64 [%first, %score], [%s.next, %scatter.step]
  %s.done = icmp eq i64 %s, %end
  br i1 %s.done, label %row, label %scatter.step
scatter.step:
  {scatter}
  %added = call {V} @llvm.fmuladd.v8f64({V} %s.entry, {V} %own, {V} %s.line)
  store {V} %added, ptr %s.line.at, align 64
  br label %scatter
done:
  ret void
}}
"""
# Loads entry number `n` eight times over, and its column's line of `lines`.
_ENTRY = """
  %{n}.column.at = getelementptr {index}, ptr %indices, i64 %{n}
  %{n}.column = load {index}, ptr %{n}.column.at, align 1
  %{n}.line.at = getelementptr {V}, ptr %{lines}, {index} %{n}.column
  %{n}.line = load {V}, ptr %{n}.line.at, align 64
  %{n}.value.at = getelementptr {number}, ptr %data, i64 %{n}
  %{n}.value = load {number}, ptr %{n}.value.at, align 1
  %{n}.wide = {widen} {number} %{n}.value to double
  %{n}.one = insertelement {V} poison, double %{n}.wide, i32 0
  %{n}.entry = shufflevector {V} %{n}.one, {V} poison, <8 x i32> zeroinitializer
  %{n}.next = add i64 %{n}, 1
"""
_lock = threading.Lock()  # LLVM's context is shared


@cache
def _compiled(number: np.dtype[Any], index: np.dtype[Any]) -> tuple[Any, Any]:
    """The function for these types, and the engine that holds its code."""
    whole = f"i{8 * number.itemsize}", "sitofp" if number.kind == "i" else "uitofp"
    words = dict(zip(("number", "widen"), _NUMBERS.get(number.name, whole), strict=True))
    words |= {"V": f"<{WIDTH} x double>", "index": f"i{8 * index.itemsize}"}
    gather, scatter = (
        _ENTRY.format(n=n, lines=a, **words) for n, a in [("g", "vectors"), ("s", "total")]
    )
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine(
        llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), opt=3, jit=True
    )
    module = llvm.parse_assembly(_SOURCE.format(gather=gather, scatter=scatter, **words))
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    signature = ctypes.CFUNCTYPE(None, ctypes.c_int64, *[ctypes.c_void_p] * 8)
    return signature(engine.get_function_address("run")), engine


def _lines(count: int) -> Array:
    """Zeros, in rows that each lie on one line of the cache."""
    room = np.zeros((count + 1) * WIDTH)
    start = -room.ctypes.data % 64 // 8
    return room[start : start + count * WIDTH].reshape(count, WIDTH)


def _checked(matrix: Matrix) -> tuple[Any, Array, Array, Array]:
    """The kernel for a matrix, with its row starts, indices and entries as that reads them."""
    check_structure(matrix)
    is_read = matrix.dtype.name in _NUMBERS or matrix.dtype.kind in "iu"
    data = np.ascontiguousarray(matrix.data, matrix.dtype.name if is_read else float)
    indices = np.ascontiguousarray(matrix.indices, matrix.indices.dtype.name)
    with _lock:
        run = _compiled(data.dtype, indices.dtype)[0]
    return run, matrix.indptr.astype(np.int64), indices, data


class SparseRows:
    """The rows of some sparse matrices in turn. The kernel checks no index, so this does."""

    def __init__(self, *matrices: Matrix) -> None:
        self.shape = sum(m.shape[0] for m in matrices), max(m.shape[1] for m in matrices)
        self._parts = list(map(_checked, matrices))

    def _pass(self, vectors: Array, centre: Array, weights: Array, total: Array | None) -> Array:
        (rows, width), count, first = self.shape, len(centre), 0
        lines, middle, scores = _lines(width), np.zeros(WIDTH), np.empty((rows, WIDTH))
        lines[:, :count], middle[:count] = vectors, centre
        weights = np.ascontiguousarray(np.broadcast_to(weights, rows), float)
        for run, starts, *entries in self._parts:
            arrays = starts, *entries, lines, middle, weights[first:], scores[first:], total
            run(len(starts) - 1, *(None if own is None else own.ctypes.data for own in arrays))
            first += len(starts) - 1
        return scores[:, :count]

    def scores(self, vectors: Array, centre: Array) -> Array:
        """`rows @ vectors - centre`."""
        parts = slices(len(centre), WIDTH)
        return np.hstack([self._pass(vectors[:, p], centre[p], np.ones(1), None) for p in parts])

    def there_and_back(self, vectors: Array, centre: Array, weights: Array) -> tuple[Array, Array]:
        """`rows.T @ weighted` and the column sums of `weighted`: the scores times the weights."""
        total, sums = np.empty((self.shape[1], len(centre))), np.empty(len(centre))
        for part in slices(len(centre), WIDTH):
            own = _lines(len(total))
            sums[part] = self._pass(vectors[:, part], centre[part], weights, own).sum(axis=0)
            total[:, part] = own[:, : part.stop - part.start]
        return total, sums
