package simd

import (
	"math"
	"unsafe"
)

// AddScaled sets dst to a*x + y.
func AddScaled[T Float](dst []T, a T, x, y []T) {
	of[T]().addScaled(dst, a, x[:len(dst)], y[:len(dst)])
}

// Axpy adds a*x to dst.
func Axpy[T Float](dst []T, a T, x []T) { of[T]().addScaled(dst, a, x[:len(dst)], dst) }

// Sub sets dst to x - y.
func Sub[T Float](dst, x, y []T) { AddScaled(dst, -1, y, x) }

// Mul sets dst to a*x*y, cell by cell.
func Mul[T Float](dst []T, a T, x, y []T) { of[T]().mul(dst, a, x[:len(dst)], y[:len(dst)]) }

// MinPlus sets dst to min(a + x, y).
func MinPlus[T Float](dst []T, a T, x, y []T) {
	of[T]().minPlus(dst, a, x[:len(dst)], y[:len(dst)])
}

// Affine sets dst to a*x + b.
func Affine[T Float](dst []T, a T, x []T, b T) { of[T]().affine(dst, a, x[:len(dst)], b) }

// Scale multiplies x by a.
func Scale[T Float](x []T, a T) { of[T]().affine(x, a, x, 0) }

// Sqrt sets dst to the square roots of x.
func Sqrt[T Float](dst, x []T) { of[T]().sqrt(dst, x[:len(dst)]) }

// Exp sets dst to e^x, to a few ulps. Below -708 it may give 0, and above 709
// +Inf; in float32, below -87 and above 88.
func Exp[T Float](dst, x []T) { of[T]().exp(dst, x[:len(dst)]) }

// Log sets dst to the logarithms of finite x, to a few ulps. Cells below the
// smallest normal number count as that number, so x*Log(x) is 0 at 0.
func Log(dst, x []float64) { active.f64.log(dst, x[:len(dst)]) }

// Tanh sets dst to the hyperbolic tangents of x, to a few ulps.
func Tanh[T Float](dst, x []T) { of[T]().tanh(dst, x[:len(dst)]) }

// Convert copies x to dst, in either precision.
func Convert[T, U Float](dst []T, x []U) {
	x = x[:len(dst)]
	if Single[T]() == Single[U]() {
		copy(dst, unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(x))), len(x)))
		return
	}
	done := 0
	if convert := of[T]().convert; convert != nil && len(dst) >= 4 {
		convert(&dst[0], (*byte)(unsafe.Pointer(&x[0])), len(dst)/4)
		done = len(dst) &^ 3
	}
	for i := done; i < len(dst); i++ {
		dst[i] = T(x[i])
	}
}

// Interleave transposes four rows: it sets the cells of dst from i*down on to
// a[i], b[i], c[i] and d[i].
func Interleave[T Float](dst []T, down int, a, b, c, d []T) {
	n, done := len(a), 0
	b, c, d = b[:n], c[:n], d[:n]
	if interleave := of[T]().interleave; interleave != nil && n >= 4 {
		_ = dst[(n-1)*down+3]
		interleave(&dst[0], down, &a[0], &b[0], &c[0], &d[0], n/4)
		done = n &^ 3
	}
	for i := done; i < n; i++ {
		to := (*[4]T)(dst[i*down:])
		to[0], to[1], to[2], to[3] = a[i], b[i], c[i], d[i]
	}
}

// Accumulate adds a*x, in either precision, to total.
func Accumulate[T Float](total []float64, a float64, x []T) {
	x = x[:len(total)]
	done := 0
	if accumulate := of[T]().accumulate; accumulate != nil && len(x) >= 4 {
		accumulate(&total[0], a, &x[0], len(x)/4)
		done = len(x) &^ 3
	}
	for i := done; i < len(x); i++ {
		total[i] += a * float64(x[i])
	}
}

// Sum returns the sum of x.
func Sum[T Float](x []T) T { return of[T]().sum(x) }

// Dot returns the sum of x*y.
func Dot[T Float](x, y []T) T { return of[T]().dot(x, y[:len(x)]) }

// SquaredDistance returns the sum of (x - y)².
func SquaredDistance[T Float](x, y []T) T { return of[T]().squaredDistance(x, y[:len(x)]) }

// DotColumns adds to each cell of dst a times the sum of x*y down that column.
// The rows of x and y are as long as dst, which is a multiple of [Lanes].
func DotColumns[T Float](dst []T, a T, x, y []T) {
	if x = x[:len(x)-len(x)%len(dst)]; len(x) > 0 {
		of[T]().dotColumns(dst, a, x, y[:len(x)])
	}
}

// TwoSided takes the first row of a symmetric matrix, subtracts v*wᵀ + w*vᵀ from it, and
// then adds to product what that row and its mirror image give to the matrix times x.
func TwoSided(row, product, v, w, x []float64) {
	n, first := len(row), product[0]
	product[0] = first + active.f64.twoSided(row, product[:n], v[:n], w[:n], x[:n], v[0], w[0], x[0])
}

// DotMin returns the sum of w*min(x, y).
func DotMin[T Float](w, x, y []T) T { return of[T]().dotMin(w, x[:len(w)], y[:len(w)]) }

// Min returns the least of x, or +Inf if x is empty.
func Min[T Float](x []T) T { return of[T]().min(x, T(math.Inf(1))) }

// FirstAtMost returns the first index at which x is at most limit, or len(x).
func FirstAtMost[T Float](x []T, limit T) int { return min(of[T]().firstAtMost(x, limit), len(x)) }

// ArgMin returns the first index at which x is least.
func ArgMin[T Float](x []T) int { return FirstAtMost(x, Min(x)) }

// TwoLeast takes the rows of tile, numbered from first, into a running record of
// each column's two least cells and of the first row that has the least. The
// width is a multiple of [Lanes].
func TwoLeast[T Float](least, second, row, tile []T, first T) {
	n := len(least)
	_ = tile[n-1]
	of[T]().twoLeast(least, second[:n], row[:n], tile[:len(tile)/n*n], first)
}

// Prefetch starts x on its way from memory.
func Prefetch[T Float](x []T) { of[T]().prefetch(x) }
