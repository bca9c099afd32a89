package safetensors

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"testing"
)

type memoryFile []byte

func (m *memoryFile) WriteAt(data []byte, offset int64) (int, error) {
	*m = append(*m, make([]byte, max(0, int(offset)+len(data)-len(*m)))...)
	return copy((*m)[offset:], data), nil
}

var sample = File{Description: `{"crc32":"00000000"}`, Tensors: []Tensor{
	{Name: "z", Type: F64, Shape: []int{1, 2}, Offsets: [2]int{0, 16}, Data: []byte("0123456789abcdef")},
	{Name: "0.a", Type: U8, Shape: []int{3}, Offsets: [2]int{16, 19}, Data: []byte("xyz")},
}}

func written(t testing.TB) []byte {
	var file memoryFile
	if size, err := Write(&file, sample); err != nil || size != int64(len(file)) {
		t.Fatalf("wrote %d of %d bytes: %v", size, len(file), err)
	}
	return file
}

// resealed gives an edited file a checksum that matches.
func resealed(file []byte) []byte {
	split := len(file) - 19
	seal(file[:split], update(0, file[split:]))
	return file
}

func TestRoundTrip(t *testing.T) {
	if got, err := Parse(written(t)); err != nil || !reflect.DeepEqual(got, sample) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestEveryFlippedOrMissingByteIsNoticed(t *testing.T) {
	sound := written(t)
	for i := range sound {
		flipped := bytes.Clone(sound)
		flipped[i] ^= 1 << (i % 8)
		for _, file := range [][]byte{flipped, slices.Concat(sound[:i], sound[i+1:]), sound[:i]} {
			if _, err := Parse(file); !errors.Is(err, ErrChecksum) && !errors.Is(err, ErrLayout) {
				t.Fatalf("byte %d: got %v", i, err)
			}
		}
	}
}

func TestSoundChecksumIsNotEnough(t *testing.T) {
	for _, c := range []struct {
		old, new string
		want     error
	}{
		{`"format":"1"`, `"format":"2"`, ErrFormat},
		{`[1,2]`, `[9,9]`, ErrLayout},
		{`[16,19]`, `[13,16]`, ErrLayout},
		{`"F64"`, `"I64"`, ErrLayout},
	} {
		if _, err := Parse(resealed(bytes.Replace(written(t), []byte(c.old), []byte(c.new), 1))); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.new, err, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(written(f))
	f.Fuzz(func(t *testing.T, content []byte) {
		if len(content) < 19 {
			return
		}
		file, _ := Parse(resealed(bytes.Clone(content)))
		for _, tensor := range file.Tensors {
			if tensor.size() != float64(len(tensor.Data)) {
				t.Errorf("tensor %q has shape %v and %d bytes", tensor.Name, tensor.Shape, len(tensor.Data))
			}
		}
	})
}
