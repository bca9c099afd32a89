package wire_test

import (
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/wire"
)

func TestCheck(t *testing.T) {
	const float32s = basisv1.DataType_DATA_TYPE_FLOAT32
	for words, m := range map[string]*basisv1.Matrix{
		"columns is 0":    {Values: []float64{1}},
		"both":            {Columns: 1, Values: []float64{1}, Raw: make([]byte, 8)},
		"unknown":         {Columns: 1, DataType: 9},
		"always float64":  {Columns: 1, Values: []float64{1}, DataType: float32s},
		"4-byte cells":    {Columns: 1, Raw: make([]byte, 6), DataType: float32s},
		"rows of 2 colum": {Columns: 2, Values: []float64{1, 2, 3}},
	} {
		if err := wire.Check(m); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%v: got %v, want %q", m, err, words)
		}
	}
	short := &basisv1.Chunk{Features: wire.Raw(1, []float64{1, 2}), Labels: []string{"a"}}
	if err := wire.CheckChunk(short); err == nil || !strings.Contains(err.Error(), "labels has 1 rows") {
		t.Errorf("got %v", err)
	}
}

func TestValuesInEveryEncoding(t *testing.T) {
	want := []float64{1.5, -2, 0, 8}
	unaligned := append([]byte{0}, wire.AsBytes(want)...)[1:]
	for _, m := range []*basisv1.Matrix{
		{Columns: 2, Values: want}, {Columns: 2, Raw: unaligned}, wire.Raw(2, want), wire.Raw(2, []float32{1.5, -2, 0, 8}),
	} {
		if got := wire.Values[float64](m); !slices.Equal(got, want) || wire.Rows(m) != 2 {
			t.Errorf("%v: got %v", m, got)
		}
		like := wire.Like(m, 2, want)
		if len(like.Values) != len(m.Values) || !slices.Equal(like.Raw, m.Raw) {
			t.Errorf("like %v: got %v", m, like)
		}
	}
}

func longChunk(rows int) *basisv1.Chunk {
	c := &basisv1.Chunk{}
	var cells []float64
	for i := range rows {
		cells = append(cells, float64(i), 1, 2)
		c.Labels, c.Weights = append(c.Labels, "é"), append(c.Weights, float64(i))
		c.Ids = append(c.Ids, strings.Repeat("x", i%300))
	}
	c.Features, c.Targets = wire.Raw(3, cells), wire.Raw(1, cells[:rows])
	return c
}

func TestSplitKeepsRowsAndChecksum(t *testing.T) {
	whole := longChunk(20_000)
	var sum wire.Checksum
	rows := 0
	for piece := range wire.Split(whole) {
		next := rows + wire.Rows(piece.Features)
		if size := proto.Size(piece); size > wire.ChunkBytes+64 || !proto.Equal(piece, wire.SliceChunk(whole, rows, next)) {
			t.Fatalf("the piece from row %d, of %d bytes, is too large or wrong", rows, size)
		}
		sum.Add(piece)
		rows = next
	}
	// The contract's own definition.
	var want uint32
	for _, data := range []string{
		string(whole.Features.Raw), string(whole.Targets.Raw), string(wire.AsBytes(whole.Weights)),
		strings.Join(whole.Labels, "\xff") + "\xff", strings.Join(whole.Ids, "\xff") + "\xff",
	} {
		want += crc32.ChecksumIEEE([]byte(data))
	}
	if rows != 20_000 || sum.Sum() != want {
		t.Errorf("got %d rows with checksum %x, want %x", rows, sum.Sum(), want)
	}
}

// FuzzCodec compares the codec with the protobuf library, on a large message with one stretch overwritten.
func FuzzCodec(f *testing.F) {
	chunk := longChunk(9000)
	chunk.Ids = nil
	sound, _ := proto.Marshal(&basisv1.StreamFitRequest{Message: &basisv1.StreamFitRequest_Chunk{Chunk: chunk}})
	f.Add(uint(0), []byte{})
	f.Add(uint(1), []byte{0xff, 0xff, 0xff})
	f.Add(uint(4), []byte{0x12})
	f.Add(uint(len(sound)), []byte{0x1a, 0})
	f.Fuzz(func(t *testing.T, at uint, patch []byte) {
		at %= uint(len(sound) + 1)
		encoded := slices.Concat(sound[:at], patch, sound[min(int(at)+len(patch), len(sound)):])
		var frames mem.BufferSlice
		for frame := range slices.Chunk(encoded, 16381) {
			frames = append(frames, mem.SliceBuffer(frame))
		}
		var got, want basisv1.StreamFitRequest
		gotErr, wantErr := wire.Codec().Unmarshal(frames, &got), proto.Unmarshal(encoded, &want)
		if (gotErr == nil) != (wantErr == nil) || (gotErr == nil && !proto.Equal(&got, &want)) {
			t.Errorf("the codec (%v) and the library (%v) disagree", gotErr, wantErr)
		}
	})
}

func TestReceivedRowsCanBeRecycled(t *testing.T) {
	encoded, err := wire.Codec().Marshal(&basisv1.Chunk{Features: wire.Raw(1, make([]float64, wire.ChunkBytes/8))})
	if err != nil {
		t.Fatal(err)
	}
	var chunk basisv1.Chunk
	if err := wire.Codec().Unmarshal(encoded, &chunk); err != nil {
		t.Fatal(err)
	}
	if got, want := cap(chunk.Features.Raw), cap(wire.Buffer[byte](wire.ChunkBytes)); got != want {
		t.Errorf("the rows lie in %d bytes, and a buffer has %d", got, want)
	}
}
