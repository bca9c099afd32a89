//go:build unix

package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// everywhere runs a test on each instruction set that this processor has.
func everywhere(t *testing.T, test func(*testing.T)) {
	defer func() { active = available[0] }()
	for _, active = range available {
		t.Run(active.name, test)
	}
}

// fenced returns n positive numbers that end where readable memory ends.
func fenced[T Float](t *testing.T, r *rand.Rand, n int) []T {
	cells := beforeGuardPage[T](t, n)
	for i := range cells {
		cells[i] = T(0.5 + r.Float64())
	}
	return cells
}

func expect[T Float](t *testing.T, what string, got T, want, ulps float64) {
	t.Helper()
	if float64(got) != want && !(math.Abs(float64(got)-want) <= ulps*Epsilon[T]()*math.Abs(want)) {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

func TestVectors(t *testing.T) {
	everywhere(t, testVectors[float64])
	everywhere(t, testVectors[float32])
}

func testVectors[T Float](t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for n := range 150 {
		dst, x, y, w := fenced[T](t, r, n), fenced[T](t, r, n), fenced[T](t, r, n), fenced[T](t, r, n)
		cellwise := func(name string, f func(x, y float64) float64) {
			for i, got := range dst {
				expect(t, fmt.Sprint(name, n), got, f(float64(x[i]), float64(y[i])), 2)
			}
		}
		AddScaled(dst, 3, x, y)
		cellwise("AddScaled", func(x, y float64) float64 { return 3*x + y })
		Mul(dst, 3, x, y)
		cellwise("Mul", func(x, y float64) float64 { return 3 * x * y })
		MinPlus(dst, 0.25, x, y)
		cellwise("MinPlus", func(x, y float64) float64 { return min(0.25+x, y) })
		Affine(dst, 3, x, 2)
		cellwise("Affine", func(x, _ float64) float64 { return 3*x + 2 })
		Sqrt(dst, x)
		cellwise("Sqrt", func(x, _ float64) float64 { return math.Sqrt(x) })
		single, double := fenced[float32](t, r, n), fenced[float64](t, r, n)
		Convert(single, x)
		Convert(double, single)
		Convert(dst, double)
		cellwise("Convert", func(x, _ float64) float64 { return float64(float32(x)) })

		Convert(double, y)
		Accumulate(double, 3, x)
		Convert(dst, double)
		cellwise("Accumulate", func(x, y float64) float64 { return 3*x + y })

		woven := fenced[T](t, r, max(5*n-1, 0))
		Interleave(woven, 5, x, y, w, dst)
		for i := range n {
			if !slices.Equal(woven[5*i:][:4], []T{x[i], y[i], w[i], dst[i]}) {
				t.Fatalf("Interleave is wrong at %d of %d", i, n)
			}
		}

		var sum, dot, distance, dotMin float64
		for i := range n {
			x, y, w := float64(x[i]), float64(y[i]), float64(w[i])
			sum, dot, distance, dotMin = sum+x, dot+x*y, distance+(x-y)*(x-y), dotMin+w*min(x, y)
		}
		expect(t, "Sum", Sum(x), sum, 16)
		expect(t, "Dot", Dot(x, y), dot, 16)
		expect(t, "SquaredDistance", SquaredDistance(x, y), distance, 16)
		expect(t, "DotMin", DotMin(w, x, y), dotMin, 16)
		if got := FirstAtMost(x, 0.25); got != n {
			t.Fatalf("FirstAtMost found %d of %d", got, n)
		}
		if n > 0 && ArgMin(x) != slices.Index(x, slices.Min(x)) {
			t.Fatalf("ArgMin of %v is not %d", x, ArgMin(x))
		}
	}
}

func TestTwoSided(t *testing.T) {
	everywhere(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		for n := 1; n < 70; n++ {
			cells := func() []float64 { return fenced[float64](t, r, n) }
			row, product, v, w, x := cells(), cells(), cells(), cells(), cells()
			Scale(v, -1) // so that nothing cancels
			wantRow, wantProduct := slices.Clone(row), slices.Clone(product)
			for j := range n {
				wantRow[j] -= v[0]*w[j] + w[0]*v[j]
				if wantProduct[0] += wantRow[j] * x[j]; j > 0 {
					wantProduct[j] += wantRow[j] * x[0]
				}
			}
			TwoSided(row, product, v, w, x)
			for j := range n {
				expect(t, "row", row[j], wantRow[j], 4)
				expect(t, "product", product[j], wantProduct[j], 16)
			}
		}
	})
}

func TestElementaryFunctions(t *testing.T) {
	everywhere(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		signed := func(most float64) float64 { return r.NormFloat64() * most * math.Pow(1e-6, r.Float64()) }
		for name, c := range map[string]struct {
			kernel  func(dst, x []float64)
			exact   func(float64) float64
			draw    func() float64
			special []float64
		}{
			"Exp":  {Exp[float64], math.Exp, func() float64 { return signed(150) }, []float64{0, -800, 800, -1e300, math.Inf(-1), -700, 700}},
			"Tanh": {Tanh[float64], math.Tanh, func() float64 { return signed(30) }, []float64{0, 1e-300, -1e300, 1e300}},
			"Log":  {Log, math.Log, func() float64 { return math.Exp(signed(150)) }, []float64{1, 2, 1e-300, 1e300}},
		} {
			x := fenced[float64](t, r, 20001)
			for i := range x {
				x[i] = c.draw()
			}
			copy(x, c.special)
			dst := fenced[float64](t, r, len(x))
			c.kernel(dst, x)
			for i, got := range dst {
				expect(t, fmt.Sprint(name, " ", x[i]), got, c.exact(x[i]), 4)
			}
		}
		zero := []float64{0}
		if Log(zero, zero); !(zero[0] > -710 && zero[0] < -708) {
			t.Errorf("Log(0) = %v", zero[0])
		}
	})
}

func TestElementaryFunctionsInFloat32(t *testing.T) {
	everywhere(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		x, exp, tanh := fenced[float32](t, r, 20001), fenced[float32](t, r, 20001), fenced[float32](t, r, 20001)
		for i := range x {
			x[i] = float32((2*r.Float64() - 1) * 86 * math.Pow(1e-6, r.Float64()))
		}
		x[0], x[1] = 0, -1e30
		Exp(exp, x)
		Tanh(tanh, x)
		for i, v := range x {
			expect(t, fmt.Sprint("Exp ", v), exp[i], math.Exp(float64(v)), 4)
			expect(t, fmt.Sprint("Tanh ", v), tanh[i], math.Tanh(float64(v)), 4)
		}
	})
}

func TestTiles(t *testing.T) {
	everywhere(t, testTiles[float64])
	everywhere(t, testTiles[float32])
}

func testTiles[T Float](t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 300 {
		rows, columns, depth := 1+r.IntN(17), min(1+r.IntN(2*PanelWidth[T]()), PanelWidth[T]()), 1+r.IntN(20)
		tile := Tile[T]{Term: Term(trial) % terms, Depth: depth, ADown: depth, AAlong: 1, CDown: columns + 1, Alpha: 2, Add: r.IntN(2) == 0}
		if r.IntN(2) == 0 {
			tile.ADown, tile.AAlong = 1, rows
		}
		bDown := (columns + Lanes[T]() - 1) & -Lanes[T]()
		a, b, c := fenced[T](t, r, rows*depth), fenced[T](t, r, depth*bDown), fenced[T](t, r, rows*tile.CDown-1)
		before := slices.Clone(c)
		tile.Run(rows, columns, a, b, bDown, c)
		for at, got := range c {
			i, j, want := at/tile.CDown, at%tile.CDown, float64(before[at])
			if j < columns && !tile.Add {
				want = 0
			}
			for k := 0; k < depth && j < columns; k++ {
				x, y := float64(a[i*tile.ADown+k*tile.AAlong]), float64(b[k*bDown+j])
				want += 2 * [terms]float64{x * y, (x - y) * (x - y), math.Abs(x - y)}[tile.Term]
			}
			expect(t, fmt.Sprintf("%+v at (%d, %d)", tile, i, j), got, want, 16)
		}
	}
}

func TestDotColumns(t *testing.T) {
	everywhere(t, testDotColumns[float64])
	everywhere(t, testDotColumns[float32])
}

func testDotColumns[T Float](t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 50 {
		width, rows := (1+trial%10)*Lanes[T](), trial/10
		dst, x, y := fenced[T](t, r, width), fenced[T](t, r, rows*width), fenced[T](t, r, rows*width)
		before := slices.Clone(dst)
		DotColumns(dst, 3, x, y)
		for j, got := range dst {
			want := float64(before[j])
			for at := j; at < len(x); at += width {
				want += 3 * float64(x[at]) * float64(y[at])
			}
			expect(t, fmt.Sprintf("column %d of %d x %d", j, rows, width), got, want, 8)
		}
	}
}

func TestTwoLeast(t *testing.T) {
	everywhere(t, testTwoLeast[float64])
	everywhere(t, testTwoLeast[float32])
}

func testTwoLeast[T Float](t *testing.T) {
	r, width := rand.New(rand.NewPCG(1, 2)), 3*Lanes[T]()
	tile := fenced[T](t, r, 9*width)
	for i := range tile {
		tile[i] = T(r.IntN(12))
	}
	least, second, row := slices.Repeat([]T{99}, width), slices.Repeat([]T{99}, width), fenced[T](t, r, width)
	TwoLeast(least, second, row, tile[:4*width], 0)
	TwoLeast(least, second, row, tile[4*width:], 4)
	for j := range width {
		var column []T
		for i := range 9 {
			column = append(column, tile[i*width+j])
		}
		if sorted := slices.Sorted(slices.Values(column)); least[j] != sorted[0] || second[j] != sorted[1] || int(row[j]) != slices.Index(column, sorted[0]) {
			t.Fatalf("%v gives %v, %v and row %v", column, least[j], second[j], row[j])
		}
	}
}
