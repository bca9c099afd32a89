package results

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/basis/basis/client/table"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/wire"
)

// A Score compares predictions with the truth, counting each row by its weight.
type Score struct {
	rows          int
	weight, right float64
	targets       []targetScore // none for classes
}

type targetScore struct {
	name                        string
	column                      int // among the model's targets
	mean, scatter, squaredError float64
}

// NewScore returns an empty score, or nil if the input holds no truth for the results.
func NewScore(r Request, input table.Schema) (*Score, error) {
	predicted := r.Model.GetSchema().GetTargets()
	switch {
	case !r.Predicts():
		return nil, nil
	case len(r.Model.Classes) > 0 && input.Label != "":
		return &Score{}, nil
	case len(input.Targets) == 0 || len(predicted) == 0 || len(r.Model.Classes) > 0 || r.Model.GetSpec().GetKmeans() != nil:
		return nil, nil
	}
	s := &Score{}
	for i, name := range input.Targets {
		column := slices.Index(predicted, name)
		if column < 0 && len(input.Targets) != len(predicted) {
			return nil, fmt.Errorf("--target %q is not among the model's targets %q", name, predicted)
		}
		if column < 0 {
			column = i
		}
		s.targets = append(s.targets, targetScore{name: name, column: column})
	}
	return s, nil
}

func (s *Score) add(truth kept, result *basisv1.Result) {
	values, width := wire.Values[float64](result.Values), int(result.Values.GetColumns())
	s.rows += truth.rows
	for row := range truth.rows {
		weight := 1.0
		if len(truth.weights) > 0 {
			weight = truth.weights[row]
		}
		if s.weight += weight; weight == 0 {
			continue
		}
		if len(s.targets) == 0 && truth.labels[row] == result.Labels[row] {
			s.right += weight
		}
		for i := range s.targets {
			t, y := &s.targets[i], truth.targets[row*len(s.targets)+i]
			miss, step := values[row*width+t.column]-y, y-t.mean
			t.squaredError += weight * miss * miss
			t.mean += step * weight / s.weight // Welford's update, which does not cancel
			t.scatter += weight * step * (y - t.mean)
		}
	}
}

// String gives the accuracy, or a line with the RMSE and R² of each target.
func (s *Score) String() string {
	if len(s.targets) == 0 {
		return fmt.Sprintf("accuracy %.4f on %d rows", s.right/s.weight, s.rows)
	}
	var lines []string
	for _, t := range s.targets {
		explained := "R² undefined (the target is constant)"
		if t.scatter > 0 {
			explained = fmt.Sprintf("R² %.4f", 1-t.squaredError/t.scatter)
		}
		lines = append(lines, fmt.Sprintf("%q: RMSE %.6g, %s on %d rows", t.name, math.Sqrt(t.squaredError/s.weight), explained, s.rows))
	}
	return strings.Join(lines, "\n")
}
