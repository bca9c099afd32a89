package lda

import (
	"context"
	"errors"
	"math"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/engine/internal/linalg"
)

const (
	// leastShrinkage makes a singular scatter invertible, and keeps half the digits.
	leastShrinkage = 1e-8
	// leastSpread is the share of its scatter that a column is taken to have
	// within the classes, when it has none.
	leastSpread = 1e-10
)

// metric measures distance by the shrunken within-class scatter.
type metric struct {
	scale     []float64 // takes each column's scatter to 1; 0 for a constant column
	whitening whitening
	shrinkage float64
}

// metricOf shrinks a singular scatter a little instead of dropping its null
// space, because that is where classes are separated best, if at all.
func (p Params) metricOf(ctx context.Context, s *scatter, shape engine.Shape, report *engine.Report) (*metric, error) {
	d, overall := shape.Columns, s.Overall()
	m, varying, separating := &metric{scale: make([]float64, d)}, 0, -1
	for j, within := range s.Within.diagonal() {
		switch {
		case within > 0:
			m.scale[j] = 1 / math.Sqrt(within)
			varying++
		case overall.Squares[j] > 0:
			m.scale[j], separating = 1/math.Sqrt(overall.Squares[j])/math.Sqrt(leastSpread), j
		}
	}
	if separating >= 0 {
		report.Warn(SingularScatter, "column %q varies between the classes but within none, so it outweighs the others; drop it if it gives the label away",
			shape.ColumnName(separating))
	}

	tooFewRows := s.degrees() < float64(varying)
	if p.Shrinkage != nil {
		m.shrinkage = *p.Shrinkage
	} else if p.ShrinkageRule == Auto || tooFewRows {
		correlation, err := s.Within.correlation(ctx, m.scale)
		if err != nil {
			return nil, err
		}
		m.shrinkage = oracleShrinkage(correlation, float64(varying), s.degrees())
	}
	asked := m.shrinkage
	if err := m.factorize(ctx, s.Within, overall.RankTolerance()); err != nil {
		return nil, err
	}
	if m.shrinkage > asked {
		report.Warn(SingularScatter, "some columns follow from others within the classes, so shrinkage is %.2g; drop those columns, or set shrinkage to auto", m.shrinkage)
	} else if tooFewRows && p.Shrinkage == nil && p.ShrinkageRule == "" {
		report.Warn(SingularScatter, "the rows are too few for the covariances of %d columns, so shrinkage is auto (%.2g); add rows, or set shrinkage", varying, m.shrinkage)
	}
	return m, nil
}

// factorize raises the shrinkage until no pivot is mere rounding.
func (m *metric) factorize(ctx context.Context, within spread, tolerance float64) (err error) {
	for ; ; m.shrinkage = min(1, max(10*m.shrinkage, 10*tolerance, leastShrinkage)) {
		if m.whitening, err = within.whitening(ctx, m.scale, m.shrinkage, tolerance); !errors.Is(err, linalg.ErrNotPositive) {
			return err
		}
	}
}

// oracleShrinkage is the estimate of Chen, Wiesel, Eldar and Hero (2010), from
// the squared correlations among p columns that have n degrees of freedom.
func oracleShrinkage(offDiagonal, p, n float64) float64 {
	if offDiagonal <= 0 {
		return 1
	}
	return min(1, (offDiagonal+p+p*p)/((n+1)*offDiagonal))
}

// whiten returns differences of rows, which it overwrites, in the space in which
// the metric is Euclidean. The result is a transposed view.
func (m *metric) whiten(ctx context.Context, rows linalg.Matrix) (linalg.Matrix, error) {
	linalg.ScaleColumns(rows.Cells(), m.scale)
	columns := rows.T().Clone()
	return columns.T(), m.whitening.mulTransposed(ctx, columns)
}

// inInputUnits returns the weights on the input's columns that give the same
// products as the rows of axes give with whitened rows.
func (m *metric) inInputUnits(ctx context.Context, axes linalg.Matrix) (linalg.Matrix, error) {
	columns := axes.T().Clone()
	err := m.whitening.mul(ctx, columns)
	weights := columns.T().Clone()
	linalg.ScaleColumns(weights.Cells(), m.scale)
	return weights, err
}
