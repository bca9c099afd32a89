package table

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A csvFile is delimited text.
type csvFile struct {
	blocks   splitter
	cols     []column
	notation notation
	dataLine int
}

func openCSV(input io.Reader, o Options) (source, error) {
	var decoder transform.Transformer = transform.Nop
	if o.Encoding != "" {
		encoding, err := htmlindex.Get(o.Encoding)
		if err != nil {
			return nil, fmt.Errorf("--encoding %q is unknown; try a name such as windows-1252, shift_jis or utf-16le", o.Encoding)
		}
		decoder = encoding.NewDecoder()
	}
	text := transform.NewReader(bufio.NewReaderSize(input, 64<<10), unicode.BOMOverride(decoder))
	f := &csvFile{blocks: splitter{input: text, line: 1}}
	sample, err := f.sample(o.Separator)
	if err != nil {
		return nil, err
	}

	header, data := findHeader(sample, o)
	if data == len(sample) {
		return nil, errNoRows
	}
	var names []string
	for i, r := range sample[:data] {
		if i == header {
			for _, name := range uncomment(r.fields, f.blocks.separator) {
				names = append(names, undefuse(name))
			}
		} else {
			o.Note(fmt.Sprintf("skipped line %d, above the data: %.60q", r.line, strings.Join(r.fields, " ")))
		}
	}
	if o.Header == nil && header < 0 {
		o.Note("found no header, so the columns are named 0, 1, ...; --header takes the first row for names")
	} else if o.Header == nil && slices.ContainsFunc(names, func(name string) bool { return isNumber([]byte(name)) }) {
		o.Note(fmt.Sprintf("took line %d for the header; --header=false takes it for data", sample[header].line))
	}
	f.dataLine = sample[data].line
	if f.cols, err = describeColumns(names, sample[data:]); err != nil {
		return nil, err
	}
	if f.notation = (notation{o.Decimal, true}); o.Decimal == 0 {
		f.notation, err = findNotation(sample[data:], f.cols, f.blocks.separator)
	}
	return f, err
}

// sample settles the separator and returns the first records, which stay pending.
func (f *csvFile) sample(separator byte) ([]record, error) {
	b := &f.blocks
	for size := blockBytes; ; size *= 4 {
		if err := b.fill(size); err != nil {
			return nil, err
		}
		if !b.ended && size < maxRecordBytes && countLines(b.pending) <= leastRecords {
			continue
		}
		if b.separator = separator; separator == 0 {
			b.separator = findSeparator(b.pending, b.ended)
		}
		sample, err := sampleOf(b.pending, b.ended, b.separator)
		if err == nil && len(sample) < 2 && !b.ended && size < maxRecordBytes {
			continue
		}
		if err == nil && len(sample) == 0 {
			err = errNoRows
		}
		return sample, err
	}
}

func (f *csvFile) columns() []column { return f.cols }

func (f *csvFile) jobs(p *plan) iter.Seq[job] {
	return func(yield func(job) bool) {
		for last := false; !last; {
			block, err := f.blocks.next()
			if err != nil {
				yield(failure(err))
				return
			}
			last = f.blocks.ended
			d := &csvDecoder{scanner: block, plan: p, notation: f.notation, dataLine: f.dataLine, lastBlock: last}
			if !yield(d.batch) {
				return
			}
		}
	}
}

// A csvDecoder turns one block of text into a batch.
type csvDecoder struct {
	scanner
	plan      *plan
	notation  notation
	dataLine  int
	lastBlock bool

	frame frame[float64]
	lines []int // of the frame's rows
}

func (d *csvDecoder) batch() (Batch, error) {
	width := len(d.plan.columns)
	mostRows := min(countLines(d.text), len(d.text)/width) + 1
	d.frame = frame[float64]{
		numbers: make([]float64, (mostRows+1)*width), // and a row that turns out to be too short
		text:    make([][]string, width),
		place:   func(row int) string { return fmt.Sprintf("line %d", d.lines[row]) },
	}
	d.lines = make([]int, 0, mostRows)
	var notes []string
	for block := d.scanner; !d.done(); {
		var err error
		switch line := d.line; {
		case line < d.dataLine:
			_, err = d.record()
		case d.skipEmptyRecord():
		case d.lastBlock && d.skipTotals(block):
			notes = append(notes, fmt.Sprintf("skipped line %d, a row of totals", line))
		default:
			err = d.decodeRow()
		}
		if err != nil {
			return Batch{}, err
		}
	}
	batch, err := d.frame.batch(d.plan)
	batch.note = strings.Join(notes, "; ")
	return batch, err
}

// skipEmptyRecord steps over the next record if all its fields are empty.
func (d *csvDecoder) skipEmptyRecord() bool {
	if c := d.text[d.at]; c-'0' < 10 || c == '-' {
		return false
	}
	ahead := d.scanner
	for {
		field, last, err := ahead.field()
		if err != nil || len(field) > 0 || ahead.quoted && len(d.plan.columns) == 1 { // pandas writes a lone NaN as ""
			return false
		}
		if last {
			d.scanner = ahead
			return true
		}
	}
}

// skipTotals steps over the next record if it calls itself a total, and only more such and notes follow.
// A word that starts another record of the block too is data, such as the class "average".
func (d *csvDecoder) skipTotals(block scanner) bool {
	if c := d.text[d.at]; c-'0' < 10 || c == '-' {
		return false
	}
	ahead := d.scanner
	totals, err := ahead.record()
	if err != nil || !isTotals(totals.fields) {
		return false
	}
	alike := func(r record) bool {
		return r.line >= d.dataLine && r.line != totals.line && cmp.Or(r.fields...) == cmp.Or(totals.fields...)
	}
	isData := func(r record) bool {
		return !isTotals(r.fields) && slices.ContainsFunc(r.fields, func(cell string) bool { return isNumber([]byte(cell)) })
	}
	if anyRecord(ahead, func(r record) bool { return isData(r) || alike(r) }) || anyRecord(block, alike) {
		return false
	}
	d.scanner = ahead
	return true
}

// anyRecord reports whether one of the remaining records matches, or cannot be read.
func anyRecord(rest scanner, matches func(record) bool) bool {
	for !rest.done() {
		if r, err := rest.record(); err != nil || matches(r) {
			return true
		}
	}
	return false
}

func isTotals(fields []string) bool {
	name, _, _ := strings.Cut(strings.ToLower(cmp.Or(fields...)), "(")
	return slices.Contains([]string{"total", "totals", "grand total", "sum", "average"}, strings.TrimRight(name, ": "))
}

func (d *csvDecoder) decodeRow() error {
	uses, line := d.plan.uses, d.line
	row := d.frame.numbers[d.frame.rows*len(uses):][:len(uses)]
	fields := 0
	for last := false; !last; fields++ {
		if fields < len(uses) && uses[fields] == useNumber {
			if value, ok := d.plainNumber(d.notation.mark); ok {
				row[fields], last = value, d.delimiter()
				continue
			}
		}
		var cell []byte
		var err error
		if cell, last, err = d.field(); err != nil {
			return fmt.Errorf("line %d: %w", d.line, err)
		}
		if fields < len(uses) {
			if row[fields], err = d.decodeCell(fields, cell); err != nil {
				return cellError(fmt.Sprintf("line %d", line), d.plan.columns[fields], err.Error())
			}
		} else if len(cell) > 0 {
			return fmt.Errorf("line %d has more than the %d fields of the table; quote a field that holds %q, or give --separator",
				line, len(uses), d.separator)
		}
	}
	for ; fields < len(uses); fields++ {
		if d.plan.columns[fields].kind != kindEmpty || uses[fields] == useNumber {
			return fmt.Errorf("line %d has %d of the table's %d fields", line, fields, len(uses))
		}
		d.frame.text[fields] = append(d.frame.text[fields], "")
	}
	d.frame.rows, d.lines = d.frame.rows+1, append(d.lines, line)
	return nil
}

// decodeCell returns the cell's number, or keeps its text.
func (d *csvDecoder) decodeCell(column int, cell []byte) (float64, error) {
	switch use := d.plan.uses[column]; {
	case use == useNone:
	case use == useNumber:
		return d.number(cell)
	case !utf8.Valid(cell):
		return 0, fmt.Errorf("%.40q %s", cell, notUTF8)
	case use == useAside && isNumber(cell):
		return 0, fmt.Errorf("%.40q is a number, but the first rows have none here; say what the column is with --columns, --id or --drop", cell)
	case !slices.Contains(d.plan.label, column):
		d.frame.text[column] = append(d.frame.text[column], undefuse(string(cell)))
	case string(cell) == "NA" && !d.quoted: // R quotes the text "NA", and not the missing value
		d.frame.text[column] = append(d.frame.text[column], "")
	default:
		d.frame.text[column] = append(d.frame.text[column], undefuse(cleanLabel(cell)))
	}
	return 0, nil
}

func (d *csvDecoder) number(cell []byte) (float64, error) {
	if value, ok := d.notation.parse(cell); ok {
		return value, nil
	}
	switch {
	case isMissing(cell):
		return math.NaN(), nil
	case ambiguous(cell):
		return 0, errors.New(unclearMark(string(cell)))
	case isNumber(cell):
		return 0, fmt.Errorf("%.40q does not have the file's decimal mark %q; correct it, or give --decimal", cell, d.notation.mark)
	}
	problem := "is not a finite number"
	if unit := unitOf(string(cell)); unit != "" {
		problem = fmt.Sprintf("has %q beside its number", unit)
	}
	return 0, fmt.Errorf("%.40q %s; correct it, or leave the column out with --drop or --id", cell, problem)
}
