package simd

import (
	"math"
	"unsafe"
)

const twinLanes = 4

// twins returns the kernels in plain Go.
func twins[T Float]() *kernels[T] {
	k := &kernels[T]{
		lanes: twinLanes,
		width: 2 * twinLanes,
		addScaled: func(dst []T, a T, x, y []T) {
			for i := range dst {
				dst[i] = a*x[i] + y[i]
			}
		},
		mul: func(dst []T, a T, x, y []T) {
			for i := range dst {
				dst[i] = a * x[i] * y[i]
			}
		},
		minPlus: func(dst []T, a T, x, y []T) {
			for i := range dst {
				dst[i] = min(a+x[i], y[i])
			}
		},
		affine: func(dst []T, a T, x []T, b T) {
			for i := range dst {
				dst[i] = a*x[i] + b
			}
		},
		sqrt:  cellwise[T](math.Sqrt),
		exp:   cellwise[T](math.Exp),
		tanh:  cellwise[T](math.Tanh),
		log:   cellwise[T](func(x float64) float64 { return math.Log(max(x, 0x1p-1022)) }),
		relax: twinRelax[T],
		twoSided: func(row, product, v, w, x []T, v0, w0, x0 T) (dot T) {
			for i := range row {
				row[i] -= v0*w[i] + w0*v[i]
				product[i] += x0 * row[i]
				dot += row[i] * x[i]
			}
			return dot
		},
		sum: func(x []T) T {
			var total float64
			for _, v := range x {
				total += float64(v)
			}
			return T(total)
		},
		dot: func(x, y []T) T {
			var total float64
			for i, v := range x {
				total += float64(v * y[i])
			}
			return T(total)
		},
		squaredDistance: func(x, y []T) T {
			var total float64
			for i, v := range x {
				total += float64((v - y[i]) * (v - y[i]))
			}
			return T(total)
		},
		dotColumns: func(dst []T, a T, x, y []T) {
			for j := range dst {
				var total T
				for at := j; at < len(x); at += len(dst) {
					total += x[at] * y[at]
				}
				dst[j] += a * total
			}
		},
		dotMin: func(w, x, y []T) T {
			var total float64
			for i, v := range w {
				total += float64(v * min(x[i], y[i]))
			}
			return T(total)
		},
		min: func(x []T, least T) T {
			for _, v := range x {
				least = min(least, v)
			}
			return least
		},
		firstAtMost: func(x []T, limit T) int {
			for i, v := range x {
				if v <= limit {
					return i
				}
			}
			return len(x)
		},
		twoLeast: func(least, second, row, tile []T, first T) {
			for ; len(tile) > 0; tile, first = tile[len(least):], first+1 {
				for j, v := range tile[:len(least)] {
					if v < least[j] {
						least[j], second[j], row[j] = v, least[j], first
					} else if v < second[j] {
						second[j] = v
					}
				}
			}
		},
		prefetch: func([]T) {},
	}
	for term := range terms {
		k.tiles[term] = []tiles[T]{{1, twinTile[T](term, k.width), twinTile[T](term, k.lanes)}}
	}
	return k
}

func cellwise[T Float](f func(float64) float64) func(dst, x []T) {
	return func(dst, x []T) {
		for i := range dst {
			dst[i] = T(f(float64(x[i])))
		}
	}
}

// twinTile returns a tile that is one row high.
func twinTile[T Float](term Term, columns int) tileKernel[T] {
	return func(depth int, a *T, _, aAlong int, b *T, bDown int, c *T, _ int, alpha T, add bool) {
		row, panel := unsafe.Slice(a, (depth-1)*aAlong+1), unsafe.Slice(b, (depth-1)*bDown+columns)
		out := unsafe.Slice(c, columns)
		if !add {
			clear(out)
		}
		for j := 0; j < columns; j += twinLanes {
			var s0, s1, s2, s3 T
			for k := range depth {
				x, y := row[k*aAlong], (*[twinLanes]T)(panel[k*bDown+j:])
				if term == Product {
					s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
					continue
				}
				d0, d1, d2, d3 := x-y[0], x-y[1], x-y[2], x-y[3]
				if term == SquaredDifference {
					s0, s1, s2, s3 = s0+d0*d0, s1+d1*d1, s2+d2*d2, s3+d3*d3
				} else {
					s0, s1, s2, s3 = s0+max(d0, -d0), s1+max(d1, -d1), s2+max(d2, -d2), s3+max(d3, -d3)
				}
			}
			for lane, sum := range [twinLanes]T{s0, s1, s2, s3} {
				out[j+lane] += alpha * sum
			}
		}
	}
}
