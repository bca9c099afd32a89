// Package simd holds the inner loops, in float32 and float64. Each has a plain
// Go twin, which serves where there is no assembly and under the purego tag.
//
// The first slice of a call gives the length, and the others are at least as
// long. A destination may be one of the sources, but may not otherwise overlap
// them. A cell's result does not depend on its position. Assembly cannot be
// preempted, so callers keep slices to a few megabytes.
package simd

import "unsafe"

//go:generate go run -C asm . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg simd

// Float is a precision.
type Float interface{ float32 | float64 }

// kernels is one instruction set's routines for one precision.
type kernels[T Float] struct {
	lanes int // cells in a register
	width int // columns of the wide tile
	tiles [terms][]tiles[T]

	dotColumns              func(dst []T, a T, x, y []T)
	addScaled, mul, minPlus func(dst []T, a T, x, y []T)
	affine                  func(dst []T, a T, x []T, b T)
	sqrt                    func(dst, x []T)
	exp, tanh               func(dst, x []T)
	log                     func(dst, x []T) // float64 only
	convert                 func(dst *T, x *byte, quads int)
	accumulate              func(total *float64, a float64, x *T, quads int)
	interleave              func(dst *T, down int, a, b, c, d *T, quads int)

	relax    func(row, table *T, targets *int32, lengths *T, count int) bool // float64 only
	twoSided func(row, product, v, w, x []T, v0, w0, x0 T) T                 // float64 only

	sum                  func(x []T) T
	dot, squaredDistance func(x, y []T) T
	dotMin               func(w, x, y []T) T
	min                  func(x []T, start T) T
	firstAtMost          func(x []T, limit T) int
	twoLeast             func(least, second, row, tile []T, first T)
	prefetch             func(x []T)
}

type instructionSet struct {
	name string
	f64  *kernels[float64]
	f32  *kernels[float32]
}

// available lists what this processor can run, fastest first.
var available = append(assembly(), instructionSet{"go", twins[float64](), twins[float32]()})

var active = available[0]

func of[T Float]() *kernels[T] {
	if Single[T]() {
		return (*kernels[T])(unsafe.Pointer(active.f32))
	}
	return (*kernels[T])(unsafe.Pointer(active.f64))
}

// Single reports whether T is float32.
func Single[T Float]() bool { return unsafe.Sizeof(T(0)) == 4 }

// Epsilon returns the gap between 1 and the next number of type T.
func Epsilon[T Float]() float64 {
	if Single[T]() {
		return 0x1p-23
	}
	return 0x1p-52
}

// OneIf compiles to no branch, for conditions that cannot be predicted.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
