package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The arithmetic that exists in both precisions.
func (t *target) add() instruction { return pick(t, build.VADDPD, build.VADDPS) }
func (t *target) sub() instruction { return pick(t, build.VSUBPD, build.VSUBPS) }
func (t *target) mul() instruction { return pick(t, build.VMULPD, build.VMULPS) }
func (t *target) min() instruction { return pick(t, build.VMINPD, build.VMINPS) }
func (t *target) fma() instruction { return pick(t, build.VFMADD231PD, build.VFMADD231PS) }

// maps writes the kernels that compute dst cell by cell.
func (t *target) maps() {
	binary := func(kernel string, compute func(a, x, y reg.Physical)) {
		t.field(kernel, "func(dst []T, a T, x, y []T)")
		a, l := t.scalar("a"), t.over("dst", "x", "y")
		l.run(2, func() {
			x, y := l.load("x"), l.load("y")
			compute(a, x, y)
			l.store(y, "dst")
		})
		end()
	}
	binary("addScaled", func(a, x, y reg.Physical) { t.fma()(a, x, y) })
	binary("mul", func(a, x, y reg.Physical) { t.mul()(a, x, x); t.mul()(x, y, y) })
	binary("minPlus", func(a, x, y reg.Physical) { t.add()(a, x, x); t.min()(x, y, y) })

	t.field("affine", "func(dst []T, a T, x []T, b T)")
	a, b, l := t.scalar("a"), t.scalar("b"), t.over("dst", "x")
	l.run(2, func() {
		x := l.load("x")
		pick(t, build.VFMADD213PD, build.VFMADD213PS)(b, a, x)
		l.store(x, "dst")
	})
	end()

	t.unary("sqrt", func(x reg.Physical) { pick(t, build.VSQRTPD, build.VSQRTPS)(x, x) })
	t.convert()
	t.accumulate()
}

func (t *target) unary(kernel string, compute func(x reg.Physical)) {
	t.field(kernel, "func(dst, x []T)")
	l := t.over("dst", "x")
	l.run(1, func() {
		x := l.load("x")
		compute(x)
		l.store(x, "dst")
	})
	end()
}

// convert writes the conversion from the other precision, four cells at a time.
func (t *target) convert() {
	t.field("convert", "func(dst *T, x *byte, quads int)")
	dst, x := build.Load(build.Param("dst"), build.GP64()), build.Load(build.Param("x"), build.GP64())
	quads := build.Load(build.Param("quads"), build.GP64())
	r := resized(0, 4*t.cell)
	build.Label("next")
	pick(t, build.VCVTPS2PD, build.VCVTPD2PSY)(operand.Mem{Base: x}, r)
	build.VMOVUPS(r, operand.Mem{Base: dst})
	build.ADDQ(operand.U8(pick(t, 16, 32)), x)
	build.ADDQ(operand.U8(4*t.cell), dst)
	build.DECQ(quads)
	build.JNZ(operand.LabelRef("next"))
	end()
}

// accumulate adds to float64 totals, four cells at a time. It uses no mask,
// because a masked store is slow to read back.
func (t *target) accumulate() {
	t.field("accumulate", "func(total *float64, a float64, x *T, quads int)")
	total, x := build.Load(build.Param("total"), build.GP64()), build.Load(build.Param("x"), build.GP64())
	quads := build.Load(build.Param("quads"), build.GP64())
	build.VBROADCASTSD(address("a"), reg.Y1)
	build.Label("next")
	pick(t, build.VMOVUPD, build.VCVTPS2PD)(operand.Mem{Base: x}, reg.Y0)
	build.VFMADD213PD(operand.Mem{Base: total}, reg.Y1, reg.Y0)
	build.VMOVUPD(reg.Y0, operand.Mem{Base: total})
	build.ADDQ(operand.U8(4*t.cell), x)
	build.ADDQ(operand.U8(32), total)
	build.DECQ(quads)
	build.JNZ(operand.LabelRef("next"))
	end()
}

const unroll = 4 // sums in flight, to hide the latency of addition

// reductions writes the kernels that turn slices into one number.
func (t *target) reductions() {
	sum := func(kernel, signature string, slices []string, step func(l *loop, total reg.Physical)) {
		t.field(kernel, signature)
		totals := [unroll]reg.Physical{t.zero(), t.zero(), t.zero(), t.zero()}
		l := t.over(slices...)
		l.run(unroll, func() { step(l, totals[l.copy]) })
		t.fold(t.add(), totals)
	}
	sum("sum", "func(x []T) T", []string{"x"}, func(l *loop, total reg.Physical) {
		t.add()(l.load("x"), total, total)
	})
	sum("dot", "func(x, y []T) T", []string{"x", "y"}, func(l *loop, total reg.Physical) {
		t.fma()(l.load("x"), l.load("y"), total)
	})
	sum("squaredDistance", "func(x, y []T) T", []string{"x", "y"}, func(l *loop, total reg.Physical) {
		x := l.load("x")
		t.sub()(l.load("y"), x, x)
		t.fma()(x, x, total)
	})
	sum("dotMin", "func(w, x, y []T) T", []string{"w", "x", "y"}, func(l *loop, total reg.Physical) {
		x := l.load("x")
		t.min()(l.load("y"), x, x)
		t.fma()(l.load("w"), x, total)
	})

	if t.cell == 8 {
		t.twoSided()
	}

	t.field("min", "func(x []T, start T) T")
	least := [unroll]reg.Physical{t.scalar("start"), t.scalar("start"), t.scalar("start"), t.scalar("start")}
	l := t.over("x")
	l.run(unroll, func() { t.min()(l.loadOr("x", least[0]), least[l.copy], least[l.copy]) })
	t.fold(t.min(), least)
}

// twoSided writes the sweep of a row in a tridiagonalization.
func (t *target) twoSided() {
	t.field("twoSided", "func(row, product, v, w, x []T, v0, w0, x0 T) T")
	totals := [unroll]reg.Physical{t.zero(), t.zero(), t.zero(), t.zero()}
	v0, w0, x0, l := t.scalar("v0"), t.scalar("w0"), t.scalar("x0"), t.over("row", "product", "v", "w", "x")
	l.run(2, func() {
		row, product := l.load("row"), l.load("product")
		build.VFNMADD231PD(l.load("w"), v0, row)
		build.VFNMADD231PD(l.load("v"), w0, row)
		t.fma()(l.load("x"), row, totals[l.copy])
		t.fma()(x0, row, product)
		l.store(row, "row")
		l.store(product, "product")
	})
	t.fold(t.add(), totals)
}

// fold combines every lane of the registers and returns the result.
func (t *target) fold(combine instruction, r [unroll]reg.Physical) {
	combine(r[1], r[0], r[0])
	combine(r[3], r[2], r[2])
	combine(r[2], r[0], r[0])
	total, upper := r[0].PhysicalIndex(), r[1].PhysicalIndex()
	for half := t.vector / 2; half >= t.cell; half /= 2 {
		from, to := resized(total, max(2*half, 16)), resized(upper, max(half, 16))
		switch half {
		case 32:
			build.VEXTRACTF64X4(operand.U8(1), from, to)
		case 16:
			build.VEXTRACTF128(operand.U8(1), from, to)
		default:
			build.VPSRLDQ(operand.U8(half), from, to)
		}
		combine(to, resized(total, max(half, 16)), resized(total, max(half, 16)))
	}
	build.VZEROUPPER()
	build.Store(resized(total, 16), build.ReturnIndex(0))
	build.RET()
}
