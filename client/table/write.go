package table

import (
	"cmp"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/basis/basis/client/outfile"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/wire"
)

// A Block is some rows to write: columns of text, and then columns of numbers.
// The blocks of one file differ only in Text and Values.
type Block struct {
	TextNames  []string
	Text       [][]string // a slice for each column
	ValueNames []string
	Values     *basisv1.Matrix // may be nil

	Integers bool // whether to store the values as integers, in formats that have types
	Flat     bool // whether one column makes an array of one dimension in .npy
}

func (b Block) rows() int {
	if b.Values == nil && len(b.Text) > 0 {
		return len(b.Text[0])
	}
	return wire.Rows(b.Values)
}

// names returns the names of all the columns, made distinct.
func (b Block) names() []string {
	var columns []column
	for _, name := range slices.Concat(b.TextNames, b.ValueNames) {
		columns = append(columns, column{name: name})
	}
	nameColumns(columns)
	return namesOf(columns)
}

// records yields each row as text, in a slice that it reuses.
func (b Block) records(escape func(string) string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		values, single := wire.Values[float64](b.Values), wire.IsFloat32(b.Values)
		var record []string
		for r := range b.rows() {
			record = record[:0]
			for _, text := range b.Text {
				record = append(record, escape(text[r]))
			}
			for _, value := range values[r*len(b.ValueNames):][:len(b.ValueNames)] {
				record = append(record, spell(value, single))
			}
			if !yield(record) {
				return
			}
		}
	}
}

// A sink encodes blocks in one format.
type sink interface {
	write(Block) error
	finish() error
}

// ErrExtension is the error of [WriteFile] for a name that tells no format.
var ErrExtension = errors.New("end its name in .csv, .tsv, .csv.gz, .npy or .parquet")

// WriteFile writes blocks in the format that the extension of path names: .csv, .tsv, either with
// .gz, .parquet, or .npy, which takes only the values. If anything fails, path stays as it was.
func WriteFile(path string, blocks iter.Seq2[Block, error]) error {
	name, zipped := strings.CutSuffix(strings.ToLower(path), ".gz")
	var open func(io.Writer, Block) (sink, error)
	switch extension := filepath.Ext(name); {
	case extension == ".csv" || extension == ".txt" || extension == "":
		open = csvSinkOf(',')
	case extension == ".tsv":
		open = csvSinkOf('\t')
	case extension == ".npy" && !zipped:
		open = newNPYSink
	case extension == ".parquet" && !zipped:
		open = newParquetSink
	default:
		return fmt.Errorf("cannot write %s: %w", path, ErrExtension)
	}
	return outfile.Write(path, func(w io.Writer) error {
		if !zipped {
			return drain(w, open, blocks)
		}
		compressor := gzip.NewWriter(w)
		if err := drain(compressor, open, blocks); err != nil {
			return err
		}
		return compressor.Close()
	})
}

// WriteCSV writes a header and then the rows of blocks.
func WriteCSV(w io.Writer, blocks iter.Seq2[Block, error]) error {
	return drain(w, csvSinkOf(','), blocks)
}

// WriteJSON writes each row of blocks as an object on a line of its own.
func WriteJSON(w io.Writer, blocks iter.Seq2[Block, error]) error {
	return drain(w, func(w io.Writer, first Block) (sink, error) { return jsonSink{w, first.names()}, nil }, blocks)
}

func drain(w io.Writer, open func(io.Writer, Block) (sink, error), blocks iter.Seq2[Block, error]) error {
	var s sink
	for block, err := range blocks {
		if err == nil && s == nil {
			s, err = open(w, block)
		}
		if err == nil {
			err = s.write(block)
		}
		if err != nil {
			return err
		}
	}
	if s == nil {
		return errors.New("there are no rows to write")
	}
	return s.finish()
}

type csvSink struct{ *csv.Writer }

func csvSinkOf(separator rune) func(io.Writer, Block) (sink, error) {
	return func(w io.Writer, first Block) (sink, error) {
		s := csvSink{csv.NewWriter(w)}
		s.Comma = separator
		header := first.names()
		for i, name := range header {
			header[i] = defuse(name)
		}
		return s, s.Write(header)
	}
}

func (s csvSink) write(b Block) error {
	for record := range b.records(defuse) {
		if err := s.Write(record); err != nil {
			return err
		}
	}
	return s.finish()
}

func (s csvSink) finish() error {
	s.Flush()
	return s.Error()
}

type jsonSink struct {
	w     io.Writer
	names []string
}

func (s jsonSink) write(b Block) error {
	var lines []byte
	for record := range b.records(func(text string) string { return string(quoteJSON(text)) }) {
		opening := byte('{')
		for i, cell := range record {
			lines = fmt.Appendf(lines, "%c%s:%s", opening, quoteJSON(s.names[i]), cmp.Or(cell, "null"))
			opening = ','
		}
		lines = append(lines, "}\n"...)
	}
	_, err := s.w.Write(lines)
	return err
}

func (jsonSink) finish() error { return nil }

func quoteJSON(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always can be
	return quoted
}

// defuse puts an apostrophe before text that a spreadsheet would run as a formula.
func defuse(text string) string {
	start := strings.TrimLeft(text, " \t\r\n")
	if start == "" || !strings.ContainsRune("=+-@", rune(start[0])) {
		return text
	}
	if _, number := parseDecimal([]byte(text)); number {
		return text
	}
	return "'" + text
}

// undefuse lets what was written read back as it was.
func undefuse(text string) string {
	if rest, ok := strings.CutPrefix(text, "'"); ok && defuse(rest) == text {
		return rest
	}
	return text
}
