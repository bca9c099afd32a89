package engine

import "fmt"

// Report is what a fit has to say about itself.
type Report struct {
	Rows       int
	Converged  bool // true for a direct method
	Iterations int
	Figures    map[string]float64   // figures of merit, all finite
	Series     map[string][]float64 // figures for each component, cluster or column
	Warnings   []Warning
}

// Warning is a doubt about a fit that is not grounds for refusing it.
type Warning struct {
	Code    string // stable, in snake case
	Message string // says what to do
}

// The codes of warnings that several algorithms give.
const (
	NotConverged        = "not_converged" // goes with Converged being false
	UnevenScales        = "uneven_scales"
	FewerComponents     = "fewer_components"
	Disconnected        = "disconnected" // a graph of neighbors had to be joined
	NegativeEigenvalues = "negative_eigenvalues"
	LandmarksUnused     = "landmarks_unused"
)

// Warn adds a warning.
func (r *Report) Warn(code, format string, args ...any) {
	r.Warnings = append(r.Warnings, Warning{Code: code, Message: fmt.Sprintf(format, args...)})
}
