package main

import (
	"fmt"
	"image/png"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/basis/basis/client"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server"
	"github.com/basis/basis/wire"
)

// The figures here are those that R prints for iris.
func TestSummaries(t *testing.T) {
	sh := newShell(t)
	sh.ok("fit pca "+iris, "pc0 4.228 92.5% 92.5%", "petal_length 0.857 -0.173", `set aside as text: "species"`)
	sh.ok("fit kmeans --clusters 3 --restarts 20 "+iris, "inertia 78.85144", " 50 33.3% 15.15", " 62 41.3% 39.82")
	sh.ok("fit lda --label species "+iris, "ld0 32.19 99.1%", "petal_width 2.810 2.839", "(estimate) 0.98")
	sh.ok("fit kmeans --clusters 1 --standardize "+iris, "sepal_length 5.843")

	summary := sh.ok("fit pca examples/data/wine.csv")
	if last := summary[strings.LastIndex(summary, "\n\n"):]; !strings.HasPrefix(last, "\n\nWarning (uneven_scales)") {
		t.Errorf("the summary ends in %q", last)
	}
	sh.stdin = "x,\"\x1b[2J\"\n1,2\n3,5\n4,4\n"
	if summary := sh.ok("fit pca -"); strings.Contains(summary, "\x1b") {
		t.Errorf("a column's name reaches the terminal as it is: %q", summary)
	}
}

func TestParameterFlags(t *testing.T) {
	sh := newShell(t)
	sh.write("start.csv", "petal_width,petal_length\n0,1\n2,5\n")
	sh.write("curve.csv", "x,y\n0,0\n1,1\n2,0\n")
	sh.ok("fit lda --label species --priors setosa=0.5,versicolor=0.25,virginica=0.25 --shrinkage auto "+iris, "setosa 0.500")
	sh.ok("fit spline curve.csv --target y --boundary clamped --slopes 1,-1", "--boundary clamped", "--slopes 1,-1")
	sh.ok("fit rbf-network --name n --label species --columns petal_length:petal_width --init start.csv --width 2.5 --normalized "+iris,
		"--width 2.5", "--normalized")
	sh.ok("models array n centers", "petal_length,petal_width\n1,0\n5,2\n")

	var reply basisv1.GetModelResponse
	check(t, protojson.Unmarshal([]byte(sh.ok("fit pca --ddof 0 --seed 5 --json "+iris)), &reply))
	if spec := reply.Model.Spec; spec.GetPca().Ddof == nil || spec.GetPca().GetDdof() != 0 || spec.GetSeed() != 5 {
		t.Errorf("fitted %v", spec)
	}
}

func TestApplyMatchesColumns(t *testing.T) {
	sh := newShell(t)
	sh.write("plane.csv", "a,b,y\n0,0,0\n1,0,1\n0,1,10\n1,1,11\n")
	sh.ok("fit rbf-interpolator plane.csv --target y --name m")
	for _, c := range []struct{ rows, flags, header string }{
		{"a,b\n1,0.5\n", "", "y"},
		{"extra,B,name,a\n7,0.5,=x,1\n", "", "name,y"},
		{"1,0.5\n", "", "y"},
		{"u,v\n0.5,1\n", "--columns v,u", "y"},
		{"b,a\n0.5,1\n", "--columns b,a", "y"},
	} {
		sh.stdin = c.rows
		lines := strings.Split(sh.ok("apply m - "+c.flags), "\n")
		got, _ := strconv.ParseFloat(strings.TrimPrefix(lines[1], "'=x,"), 64)
		if lines[0] != c.header || math.Abs(got-6) > 1e-9 {
			t.Errorf("%q gave %q, want 6 under %s", c.rows, lines, c.header)
		}
	}
	for _, rows := range []string{"a,c\n1,0.5\n", "1,0.5,7\n"} {
		sh.stdin = rows
		if code, stdout, _ := sh.exec(t.Context(), split("apply m -")); code == 0 {
			t.Errorf("%q gave %q", rows, stdout)
		}
	}
}

func TestApplyScores(t *testing.T) {
	sh := newShell(t)
	sh.ok("fit lda --label species --name l " + iris)
	sh.ok("apply l --label species -o out.csv "+iris, "accuracy 0.9800 on 150 rows")

	sh.write("line.csv", "x,y\n0,0\n1,1\n2,2\n")
	sh.ok("fit spline line.csv --target y --name s")
	sh.stdin = "x,y,w\n0,0,3\n1,5,1\n9,0,0\n" // squared error 16, and scatter 18.75, over a weight of 4
	sh.ok("apply s - --target y --weight w --json", `{"predicted_y":9}`, `"y": RMSE 2, R² 0.1467 on 3 rows`)
}

// Results are wider than the rows, so that the server answers a chunk in several replies.
func TestRowsKeepTheirNames(t *testing.T) {
	const rows = 60_000
	sh := newShell(t)
	var text strings.Builder
	text.WriteString("name,x\n")
	for i := range rows {
		fmt.Fprintf(&text, "r%d,%d\n", i, i)
	}
	sh.write("long.csv", text.String())
	sh.write("centers.csv", "x\n0\n-1\n-2\n-3\n-4\n-5\n-6\n-7\n-8\n-9\n")
	sh.ok("fit kmeans centers.csv --init centers.csv --name k")
	lines := strings.Split(strings.TrimSpace(sh.ok("apply k long.csv --op transform")), "\n")[1:]
	for i, line := range lines {
		cells := strings.Split(line, ",")
		if distance, _ := strconv.ParseFloat(cells[1], 64); cells[0] != fmt.Sprint("r", i) || math.Abs(distance-float64(i)) > 1e-6 {
			t.Fatalf("row %d is %s", i, line)
		}
	}
	if len(lines) != rows {
		t.Errorf("got %d rows", len(lines))
	}

	sh.write("long.csv", text.String()+"last,oops\n")
	sh.expect(exitBadData, "apply k long.csv -o out.npy", "line 60002")
	if files, _ := os.ReadDir("."); len(files) != 4 {
		t.Errorf("a failed command left %v", files)
	}
}

func TestStoredThings(t *testing.T) {
	sh := newShell(t)
	t.Setenv("BASIS_ADDR", sh.serve(server.Config{}))
	const rows = "who,kind,a,b,y,w\nann,u,1,2,3,1\nbob,v,4,7,6,0.5\ncy,u,5,1,9,2\n"
	sh.stdin = rows
	sh.ok("datasets upload d - --id who --label kind --target y --weight w --ttl 1h", "3 rows of 2 features", "expires")
	sh.ok("datasets download d", rows)
	sh.ok("datasets download d --offset 1 --limit 1", "w\nbob,v,4,7,6,0.5\n")
	sh.ok("datasets list", "d 3 2")

	sh.ok("fit pca --dataset d --name p --background", "basis models watch p")
	sh.ok("models watch p", "pca of 3 rows")
	sh.ok("models cancel p", "succeeded")
	sh.ok("fit kmeans --clusters 2 --background --name k "+iris, "kept for a day")
	sh.ok("models watch k", "kmeans of 150 rows")
	scores := sh.ok("apply p --dataset d", "who,pc0,pc1\nann,")
	sh.ok("apply p --dataset d --to-dataset scores", "3 rows of 2 features")

	sh.ok("models export p -o p.safetensors")
	sh.ok("models delete p k")
	sh.ok("models import q p.safetensors", "Model q: pca")
	sh.ok("apply q --dataset d", scores)
	sh.ok("datasets delete d")
	sh.expect(exitNotFound, "datasets show d")
}

func TestRowsSurviveTheRoundTrip(t *testing.T) {
	sh := newShell(t)
	const rows = "who,kind,'-a,b,y,w\n'@ann,'+ve,1,2,3,1\nbob,'-ve,4,7,6,0.5\ncy,'+ve,5,1,9,2\n"
	const roles = " --id who --label kind --target y --weight w"
	sh.write("rows.csv", rows)
	sh.ok("fit lda rows.csv --name l --seed 7"+roles, " +ve ", " -a ", "--seed 7")
	sh.ok("apply l rows.csv --to-dataset d" + roles)
	sh.ok("datasets download d", "b,y,w\n'@ann,'+ve,1,2,3,1\n")

	sh.ok("fit kmeans rows.csv --clusters 2 --name k" + roles)
	sh.ok("apply k rows.csv --target y")
	sh.ok("apply l rows.csv --target y")
}

func TestColumnsWithoutNames(t *testing.T) {
	sh := newShell(t)
	addr := sh.serve(server.Config{})
	t.Setenv("BASIS_ADDR", addr)
	c, err := client.New(addr, client.Config{})
	check(t, err)
	defer c.Close()
	chunk := &basisv1.Chunk{Features: wire.Raw(2, []float64{1, 2, 3, 4}), Targets: wire.Raw(1, []float64{5, 6}), Weights: []float64{7, 8}}
	_, err = c.Upload(t.Context(), &client.UploadHeader{Name: "bare"}, client.FromChunks(chunk))
	check(t, err)
	sh.ok("datasets download bare", "0,1,target0,weight\n1,2,5,7\n3,4,6,8\n")

	sh.ok("fit pca --dataset bare --name p")
	sh.stdin = "5,1,2\n3,4,9\n"
	sh.ok("datasets upload wider -")
	sh.expect(exitBadData, "apply p --dataset wider", "3 columns without names")

	sh.stdin = "land,2019,2020\na,5,6\nb,7,9\n"
	sh.ok("fit pca - --name years")
	sh.stdin = "land,2020,2021\na,5,6\nb,7,9\n"
	sh.expect(exitBadData, "apply years -", `no column "2019"`)
}

func TestLocalCommandsRemoveWhatHasExpired(t *testing.T) {
	sh := newShell(t)
	sh.ok("fit pca --ttl 1ns " + iris)
	sh.ok("models list")
	if left, err := os.ReadDir("store/objects"); err != nil || len(left) > 0 {
		t.Errorf("the store holds %v (%v)", left, err)
	}
}

func TestPlots(t *testing.T) {
	sh := newShell(t)
	const petals = " --columns petal_length,petal_width "
	for _, c := range []struct{ fit, plot, want string }{
		{"pca", "", "scree plot"},
		{"pca", iris + " --label species", "versicolor"},
		{"pca --components 1", iris, "component 0 (92.5%)"},
		{"pca", "--kind loadings", "petal_width"},
		{"lda --label species", iris, "versicolor"},
		{"kmeans --clusters 3 --standardize", iris, "first principal axis"},
		{"kmeans --clusters 1", "", "centre"},
		{"kmeans --clusters 2" + petals, iris, "petal_width"},
		{"ica", iris, "sources"},
		{"factor-analysis --components 1", "", "loadings"},
		{"spline --columns petal_length --target petal_width --smoothing 1 --extrapolate refuse", "", "fitted curve"},
		{"rbf-network --centers 5 --target sepal_width" + petals, iris, "fitted surface"},
		{"rbf-network --centers 5 --target sepal_width", iris, "predictions"},
		{"rbf-network --centers 5 --label species", iris, "virginica"},
	} {
		sh.ok("fit " + c.fit + " --name m --replace " + iris)
		if sh.ok("plot m -o m.svg " + c.plot); !strings.Contains(sh.read("m.svg"), c.want) || strings.Contains(sh.read("m.svg"), ",NaN") {
			t.Errorf("the plot of %s with %q lacks %q, or has NaN", c.fit, c.plot, c.want)
		}
	}
	sh.expect(exitUsage, "plot m -o m.png --kind surface", "choose from clusters")

	sh.write("odd.csv", "x,y,c\n1,2,<script>\n2,1,b\n4,4,b\n")
	sh.ok("fit pca odd.csv --name odd")
	if sh.ok("plot odd odd.csv --label c -o odd.svg"); !strings.Contains(sh.read("odd.svg"), "&lt;script&gt;") {
		t.Error("a label did not stay text")
	}
	sh.ok("plot odd -o odd.png")
	_, err := png.Decode(strings.NewReader(sh.read("odd.png")))
	check(t, err)
}
