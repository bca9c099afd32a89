package factor

import (
	"context"
	"math"

	"github.com/basis/basis/engine/internal/linalg"
	"github.com/basis/basis/engine/internal/simd"
)

// leading returns an eigenpair for each factor, of the correlation matrix with
// its rows and columns multiplied by scales.
func (pr *problem) leading(ctx context.Context, scales []float64, near *estimate) (linalg.Eigen, error) {
	k, p := pr.factors, pr.order()
	multiply := func(dst, src linalg.Matrix) error {
		src = src.Clone()
		linalg.ScaleColumns(src.Data, scales)
		err := pr.multiply(ctx, dst, src)
		linalg.ScaleColumns(dst.Cells(), scales)
		return err
	}
	if near != nil && len(near.Values) == k && p > max(fewColumns, 16+4*k) {
		// The gradient needs a few more digits than the last one had.
		tolerance := max(1e-2*min(near.steepest(), 1e-2), 1e-14*near.Values[0])
		if eigen, ok, err := refine(ctx, multiply, near.Vectors, tolerance); ok || err != nil {
			return eigen, err
		}
	}
	if linalg.SuitsLanczos(pr.whole.Rows+pr.root.Rows, k) {
		return linalg.Lanczos(ctx, p, k, multiply)
	}
	if pr.root.Rows > 0 {
		root := pr.root.Clone()
		linalg.ScaleColumns(root.Data, scales)
		return linalg.TopSingular(ctx, root, k)
	}
	scaled := linalg.Borrow[float64](p, p)
	defer scaled.Return()
	for i, scale := range scales {
		simd.Mul(scaled.Row(i), scale, pr.whole.Row(i), scales)
	}
	return linalg.TopEigen(ctx, scaled, k)
}

// refine follows eigenvectors from one step of the fit to the next, by subspace
// iteration on the operator less the identity. The eigenvalues that no factor
// explains gather about 1, so it gains digits quickly when the factors stand
// clear of them, and otherwise gives up at once.
func refine(ctx context.Context, multiply linalg.Operator, basis linalg.Matrix, tolerance float64) (eigen linalg.Eigen, ok bool, err error) {
	k, p := basis.Rows, basis.Columns
	projected, image, residuals, next := linalg.New(k, k), linalg.New(k, p), linalg.New(k, p), linalg.New(k, p)
	vectors := linalg.New(k, p)
	for before := math.Inf(1); ; {
		clear(image.Data)
		if err := multiply(image, basis); err != nil {
			return eigen, false, err
		}
		linalg.Mul(projected, 1, image, basis.T())
		if eigen, err = linalg.TopEigen(ctx, projected, k); err != nil {
			return eigen, false, err
		}
		linalg.Mul(vectors, 1, eigen.Vectors, basis)
		linalg.Mul(residuals, 1, eigen.Vectors, image)
		eigen.Vectors = vectors
		worst := 0.0
		for i, value := range eigen.Values {
			simd.Axpy(residuals.Row(i), -value, vectors.Row(i))
			worst = max(worst, linalg.Norm(residuals.Row(i)))
			simd.AddScaled(next.Row(i), 1/(value-1), residuals.Row(i), vectors.Row(i))
		}
		if converged := worst <= tolerance; converged || !(worst < 0.6*before) || eigen.Values[k-1] < 2 {
			return eigen, converged, nil
		}
		before, basis = worst, next
		if err := orthonormalize(ctx, basis); err != nil {
			return eigen, false, ctx.Err()
		}
	}
}

// orthonormalize is for rows that are nearly orthonormal already.
func orthonormalize(ctx context.Context, rows linalg.Matrix) error {
	gram, err := linalg.Gram(ctx, rows.T())
	if err != nil {
		return err
	}
	if err := linalg.Cholesky(ctx, gram); err != nil {
		return err
	}
	return linalg.SolveLower(ctx, gram.T(), rows)
}
