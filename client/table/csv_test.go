package table_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/basis/basis/client/table"
)

const plain = "[x y] = [1.5 2 3 -4]"

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

var csvCases = []struct {
	name, text, want, note string
	options                table.Options
}{
	{name: "plain", text: "x,y\n1.5,2\n3,-4\n", want: plain},
	{name: "line ends", text: "x,y\r1.5,2\r\n3,-4", want: plain},
	{name: "semicolons and decimal commas", text: "x;y\n1,5;2\n3;-4\n", want: plain},
	{name: "quoted decimal commas", text: "x,y\n\"1,5\",2\n3,-4\n", want: plain},
	{name: "tabs", text: "x\ty\n1.5\t2\n3\t-4\n", want: plain},
	{name: "numpy.savetxt", text: "# x y\n1.5e+00  2.0e+00 \n 3.0e+00 -4.0e+00 \n", want: plain},
	{name: "byte-order mark", text: "\ufeffx,y\n1.5,2\n3,-4\n", want: plain},
	{name: "UTF-16", text: utf16("x\ty\r\n1.5\t2\r\n3\t-4\r\n"), want: plain},
	{name: "gzip", text: zipped("x,y\n1.5,2\n3,-4\n"), want: plain},
	{name: "quotes and spaces", text: "\"x\" , y \n 1.5, \" 2\"\n+3.,\u22124\n", want: plain},
	{name: "empty rows", text: "\nx,y\n\n1.5,2\n , \n  \n3,-4\n,\n", want: plain},
	{name: "trailing separators", text: "x,y,\n1.5,2,\n3,-4\n", want: plain},
	{name: "trailing separators in the data", text: "x,y\n1.5,2,\n3,-4,\n", want: plain},
	{name: "title", text: "Sales in 2024\n\nx,y\n1.5,2\n3,-4\n", want: plain, note: "skipped line 1"},
	{name: "padded title", text: "Sales,\nx,y\n1.5,2\n3,-4\n", want: plain, note: "skipped line 1"},
	{name: "details above", text: "Exported by,Ann\n,\nx,y\n1.5,2\n3,-4\n", want: plain, note: "skipped line 1"},
	{name: "numeric details above", text: "Year,2024\n,\nx,y\n1.5,2\n3,-4\n", want: plain, note: "skipped line 1"},
	{name: "Excel's separator line", text: "sep=;\nx;y\n1.5;2\n3;-4\n", want: plain},
	{name: "units row", text: "x,y\nmm,kg\n1.5,2\n3,-4\n", want: plain, note: "skipped line 2"},
	{name: "totals", text: "n,x,y\na,1.5,2\nb,3,-4\nTotal,4.5,-2\n\n", want: plain, note: "row of totals"},
	{name: "a class called average", text: "n,x,y\naverage,0,1\npoor,1.5,2\naverage,3,-4\n", want: "[x y] = [0 1 1.5 2 3 -4]"},
	{name: "a last class called average", text: "n,x,y\npoor,0,1\naverage,1.5,2\naverage,3,-4\nTotal,4.5,-1\n", want: "[x y] = [0 1 1.5 2 3 -4]", note: "line 5"},
	{name: "pandas index", text: ",x,y\n0,1.5,2\n1,3,-4\n", want: plain, note: "row names"},
	{name: "R's row names", text: "\"x\" \"y\"\n\"1\" 1.5 2\n\"2\" 3 -4\n", want: plain, note: "row names"},
	{name: "text", text: "x,kind,y\n1.5,1st,2\n3,2nd,-4\n", want: plain, note: `as text: "kind"`},
	{name: "empty column", text: "x,z,y\n1.5,,2\n3,NA,-4\n", want: plain, note: `as empty: "z"`},
	{name: "no header", text: "1.5,2\n3,-4\n", want: "[0 1] = [1.5 2 3 -4]", note: "no header"},
	{name: "no header, with text", text: "1.5,2,a\n3,-4,b\n", want: "[0 1] = [1.5 2 3 -4]"},
	{name: "no header, under a title", text: "Sales\n1.5,2,7\n3,-4,8\n", want: "[0 1 2] = [1.5 2 7 3 -4 8]", note: "skipped line 1"},
	{name: "positions for names", text: "0,1,2\n.5,.6,.7\n", want: "[0 1 2] = [0.5 0.6 0.7]", note: "--header=false"},
	{name: "years for names", text: "land,2019,2020,2021\na,5,6,8\n", want: "[2019 2020 2021] = [5 6 8]"},
	{name: "years apart for names", text: "land,2020,2010\na,5,6\n", want: "[2020 2010] = [5 6]"},
	{name: "years for data", text: "Ada,2000,2001\nBob,1980,2005\n", want: "[1 2] = [2000 2001 1980 2005]"},
	{name: "two positions for names", text: "0,1\n.5,.6\n", want: "[0 1] = [0.5 0.6]"},
	{name: "data that count up", text: "a,b,c\n0,1,2\n2,2,0\n", want: "[a b c] = [0 1 2 2 2 0]"},
	{name: "blanks and decimal commas", text: "x y\n1,5 2,0\n3,0 -4,0\n", want: plain},
	{name: "a column of thousands", text: "x;y\n" + strings.Repeat("0,5;3.750\n", 12), want: "[x y] = [0.5 3750" + strings.Repeat(" 0.5 3750", 11) + "]"},
	{name: "totals above a note", text: "n,x,y\na,1.5,2\nb,3,-4\nTotal (2),4.5,-2\nAverage,2.25,-1\nSource: us,,\n", want: plain, options: table.Options{DropMissing: true}},
	{name: "told of a header", text: "400,450\n1,2\n", want: "[400 450] = [1 2]", options: table.Options{Header: new(true)}},
	{name: "told of no header", text: "0,1,2\n3,4,5\n", want: "[0 1 2] = [0 1 2 3 4 5]", options: table.Options{Header: new(false)}},
	{name: "repeated names", text: "x,x,x_2\n1,2,3\n", want: "[x x_2 x_2_2] = [1 2 3]"},
	{name: "one column", text: "body mass\n1\n2\n", want: "[body mass] = [1 2]"},
	{name: "clear thousands", text: "x;y\n1.234,5;1\u00a0000\n", want: "[x y] = [1234.5 1000]"},
	{name: "three decimals", text: "x;y\n1,234;0,5\n", want: "[x y] = [1.234 0.5]"},
	{name: "told of the mark", text: "x\ty\n1,234\t2\n", want: "[x y] = [1234 2]", options: table.Options{Decimal: '.'}},
	{name: "told of the encoding", text: "caf\xe9\n1\n", want: "[café] = [1]", options: table.Options{Encoding: "latin1"}},

	{name: "doubtful comma", text: "x,y\n\"1,234\",2.5\n", want: `error: line 2, column "x": "1,234" may have decimals or thousands`},
	{name: "doubtful point", text: "x;y\n1.234;2\n", want: "error: --decimal"},
	{name: "two decimal marks", text: "x;y\n1,5;2,5\n3.5;4\n", want: `error: line 3, column "x"`},
	{name: "one column of decimal commas", text: "x\n1,5\n2,5\n", want: "error: --separator"},
	{name: "bad first cell", text: "x,y\nabout 1,2\n3,4\n5,6\n", want: `error: line 2, column "x": "about 1"`},
	{name: "bad cell of a lone column", text: "x\noops\n1\n2\n3\n", want: `error: line 2, column "x"`},
	{name: "bad cell without a header", text: "oops,2\n3,4\n5,6\n", want: `error: line 1, column "0"`},
	{name: "mostly bad cells", text: "x,y\na,1\nb,2\n3,3\n", want: `error: line 2, column "x"`},
	{name: "bad cell after a line break", text: "n,x\n\"a\nb\",1\nc,#REF!\nd,2\n", want: `error: line 4, column "x"`},
	{name: "errors in the first row", text: "x,y\n#DIV/0!,#DIV/0!\n1,2\n3,4\n", want: `error: line 2, column "x"`},
	{name: "missing first row", text: "x,y\n-,-\n1,2\n3,4\n", want: `error: line 2, column "x"`},
	{name: "missing cell of a lone column", text: "x\n1\n\"\"\n3\n", want: `error: line 3, column "x"`},
	{name: "units", text: "x,y\n1 mm,2\n3.5 mm,4\n", want: `error: "mm" beside its number`},
	{name: "currency", text: "x,y\n$1,2\n$3.50,4\n", want: `error: "$" beside its number`},
	{name: "infinity", text: "x\n1\n-inf\n", want: "error: not a finite number"},
	{name: "Go's literals", text: "x\n1\n1_000\n2\n", want: "error: line 3"},
	{name: "short row", text: "x,y\n1,2\n3\n4,5\n", want: "error: line 3 has 1 of the table's 2 fields"},
	{name: "long row", text: "x,y\n1,2\n3,4,5\n6,7\n", want: "error: line 3 has more than the 2 fields"},
	{name: "open quote", text: "x,y\n1,\"a\n2,b\n", want: "error: line 2: a quote is never closed"},
	{name: "other encoding", text: "x,n\n1,caf\xe9\n", want: "error: --encoding"},
	{name: "workbook", text: "PK\x03\x04", want: "error: workbook"},
	{name: "cut gzip", text: zipped("x,y\n1,2\n")[:20], want: "error: unexpected EOF"},
	{name: "header only", text: "x,y\n", want: "error: no rows"},
	{name: "empty", text: "", want: "error: no rows"},
}

func TestCSV(t *testing.T) {
	for _, c := range csvCases {
		t.Run(c.name, func(t *testing.T) {
			got, err := readText(t.Context(), c.options, c.text)
			if expect(t, got, err, c.want); c.note != "" {
				expectNote(t, got, c.note)
			}
		})
	}
}

// A long file is decoded in blocks, which must meet exactly, whatever lies at their edges.
func TestLongCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", ",", "\"", "\n", "\r\n", "é", " b"}
	var text strings.Builder
	var numbers []float64
	var names []string
	text.WriteString("name,x\n")
	w := csv.NewWriter(&text)
	for range 60_000 {
		parts := make([]string, random.IntN(12))
		for i := range parts {
			parts[i] = pieces[random.IntN(len(pieces))]
		}
		name := "<" + strings.Join(parts, "")
		cell := strconv.FormatFloat(random.NormFloat64()*math.Pow10(random.IntN(30)-12), "feg"[random.IntN(3)], random.IntN(23)-1, 64)
		value, _ := strconv.ParseFloat(cell, 64)
		names, numbers = append(names, name+">"), append(numbers, value)
		if err := w.Write([]string{name + ">", cell}); err != nil {
			t.Fatal(err)
		}
	}
	w.Flush()

	got, err := readText(t.Context(), table.Options{}, text.String())
	if err != nil || !slices.Equal(got.features, numbers) || !slices.Equal(got.text[0], names) {
		t.Errorf("%d rows differ from the %d written; error %v", len(got.features), len(numbers), err)
	}
	lastLine := strings.Count(text.String(), "\n") + 1
	_, err = readText(t.Context(), table.Options{}, text.String()+"z,oops\n")
	expect(t, nil, err, fmt.Sprintf(`error: line %d, column "x"`, lastLine))
	_, err = readText(t.Context(), table.Options{}, text.String()+"12,1\n")
	expect(t, nil, err, fmt.Sprintf(`error: line %d, column "name": "12" is a number`, lastLine))
}

func TestRowsLongerThanABlock(t *testing.T) {
	const width = 60_000
	got, err := readText(t.Context(), table.Options{}, strings.Repeat(strings.Repeat("0.125,", width-1)+"7\n", 3))
	expect(t, []any{len(got.Features), len(got.features)}, err, fmt.Sprint([]any{width, 3 * width}))
}

func TestCSVSpectrum(t *testing.T) {
	folder := os.Getenv("BASIS_TESTDATA")
	if folder == "" {
		t.Skip("BASIS_TESTDATA is unset")
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "csv-spectrum", "csvs", "*.csv"))
	if len(paths) == 0 {
		t.Fatal("found no files")
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".csv")
		published := load(t, filepath.Join(folder, "csv-spectrum", "json", name+".json"))
		if name == "location_coordinates" { // published without its list, and with another number
			published = "[" + strings.Replace(published, "1234567890", "2095257564", 1) + "]"
		}
		var want []map[string]string
		if err := json.Unmarshal([]byte(published), &want); err != nil {
			t.Fatal(err)
		}
		records, err := table.Records(load(t, path))
		if err != nil || len(records) != len(want)+1 {
			t.Fatalf("%s: got %q and error %v", name, records, err)
		}
		for i, record := range records[1:] {
			for j, column := range records[0] {
				if record[j] != want[i][column] {
					t.Errorf("%s: row %d of %s is %q, want %q", name, i, column, record[j], want[i][column])
				}
			}
		}
	}
}

// FuzzScanner demands the fields that encoding/csv finds, wherever that accepts the text.
func FuzzScanner(f *testing.F) {
	f.Add("a,\"b \"\"c\"\"\nd\",\n\n1,2")
	f.Fuzz(func(t *testing.T, text string) {
		reader := csv.NewReader(strings.NewReader(text))
		reader.FieldsPerRecord = -1
		want, err := reader.ReadAll()
		if err != nil || strings.Contains(text, "\r") { // which encoding/csv drops in some places and keeps in others
			return
		}
		for _, record := range want {
			for i := range record {
				record[i] = strings.TrimSpace(record[i])
			}
		}
		blank := func(record []string) bool { return strings.Join(record, "") == "" }
		got, err := table.Records(text)
		if err != nil || !slices.EqualFunc(slices.DeleteFunc(got, blank), slices.DeleteFunc(want, blank), slices.Equal) {
			t.Errorf("got %q and error %v, want %q", got, err, want)
		}
	})
}

// FuzzNumber demands the bits that strconv gives.
func FuzzNumber(f *testing.F) {
	f.Add(uint64(9007199254740993), uint8(0))  // halfway between two floats
	f.Add(uint64(90071992547409950), uint8(1)) // and the next such, which rounds up
	f.Add(uint64(9999999999999999999), uint8(27))
	f.Add(uint64(math.MaxUint64), uint8(3))
	f.Fuzz(func(t *testing.T, digits uint64, decimals uint8) {
		cell := fmt.Sprintf("%de-%02d", digits, decimals%32)
		want, _ := strconv.ParseFloat(cell, 64)
		got, err := readText(t.Context(), table.Options{}, "x\n"+cell)
		expect(t, got.features, err, fmt.Sprint([]float64{want}))
	})
}

func BenchmarkCSV(b *testing.B) {
	for name, format := range map[string]string{"integers": "%.0f", "short": "%.4f", "full": "%v"} {
		random := rand.New(rand.NewPCG(1, 2))
		var text []byte
		for i := range 1_000_000 {
			text = append(fmt.Appendf(text, format, 200*random.Float64()), ",\n"[(i%20+1)/20])
		}
		b.Run(name, func(b *testing.B) { benchmarkRead(b, string(text)) })
	}
}

func benchmarkRead(b *testing.B, data string) {
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		rows, err := table.Open([]string{"-"}, table.Options{Stdin: strings.NewReader(data)})
		if err != nil {
			b.Fatal(err)
		}
		for _, err := range rows.Batches(b.Context()) {
			if err != nil {
				b.Fatal(err)
			}
		}
	}
}
