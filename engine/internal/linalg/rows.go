package linalg

import (
	"slices"

	"github.com/basis/basis/engine/internal/simd"
)

// Narrow rows are handled many at a time, in runs of about this many cells.
const runCells = 256

// CachedRows returns how many rows stay in a near cache from one sweep to the next.
func CachedRows(columns int) int { return max(4, 4096/columns) }

// AddToRows sets each row of dst to that of x plus a*row. The rows of dst and x
// have no gaps.
func AddToRows[T simd.Float](dst, x []T, a T, row []T) {
	alongRows(len(dst), row, func(lo, hi int, run []T) { simd.AddScaled(dst[lo:hi], a, run, x[lo:]) })
}

// ScaleColumns multiplies each row of x, which has no gaps, by factors.
func ScaleColumns[T simd.Float](x, factors []T) {
	alongRows(len(x), factors, func(lo, hi int, run []T) { simd.Mul(x[lo:hi], 1, run, x[lo:]) })
}

// alongRows lays copies of row along so many cells.
func alongRows[T simd.Float](cells int, row []T, visit func(lo, hi int, run []T)) {
	if copies := min(runCells, cells/8) / len(row); copies > 2 {
		run := simd.Borrow[T](copies * len(row))
		defer simd.Return(run)
		for filled := copy(run, row); filled < len(run); filled *= 2 {
			copy(run[filled:], run[:filled])
		}
		row = run
	}
	for lo := 0; lo < cells; lo += len(row) {
		visit(lo, min(lo+len(row), cells), row)
	}
}

// SumRows adds the rows of x, which have no gaps, to total.
func SumRows[T simd.Float](total []float64, x []T) {
	if len(x) == len(total) {
		simd.Accumulate(total, 1, x)
		return
	}
	run := simd.Borrow[T](max(1, runCells/len(total)) * len(total))
	defer simd.Return(run)
	clear(run)
	for part := range slices.Chunk(x, len(run)) {
		simd.Axpy(run[:len(part)], 1, part)
	}
	for part := range slices.Chunk(run, len(total)) {
		simd.Accumulate(total, 1, part)
	}
}
