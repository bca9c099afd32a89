// Package safetensors reads and writes the files of the store, in the format of
// https://github.com/huggingface/safetensors. Their metadata holds a format
// version, a description, and a CRC-32 of the data followed by the header with
// that checksum as zeros.
package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// Format is the version of what Basis stores.
const Format = "1"

// The ways in which a file can be unreadable.
var (
	ErrChecksum = errors.New("its checksum does not match")
	ErrFormat   = errors.New("it is not in format " + Format)
	ErrLayout   = errors.New("it is not a whole safetensors file from Basis")
)

// Type is the type of a tensor's cells.
type Type string

// The types that Basis uses.
const (
	F64 Type = "F64"
	F32 Type = "F32"
	U32 Type = "U32"
	U8  Type = "U8"
)

var cellBytes = map[Type]int{F64: 8, F32: 4, U32: 4, U8: 1}

// Tensor is a named array.
type Tensor struct {
	Name    string `json:"-"`
	Type    Type   `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
	Data    []byte `json:"-"`
}

// size is a float so that no declared shape can overflow it.
func (t Tensor) size() float64 {
	size := float64(cellBytes[t.Type])
	for _, n := range t.Shape {
		size *= float64(n)
	}
	return size
}

// File is the content of a file.
type File struct {
	Description string
	Tensors     []Tensor // in the order of their data
}

// Tensor returns the tensor with the given name, or the zero Tensor.
func (f File) Tensor(name string) Tensor {
	if i := slices.IndexFunc(f.Tensors, func(t Tensor) bool { return t.Name == name }); i >= 0 {
		return f.Tensors[i]
	}
	return Tensor{}
}

type metadata struct {
	Checksum    string `json:"crc32"`
	Format      string `json:"format"`
	Description string `json:"description"`
}

const (
	metadataKey   = "__metadata__"
	checksumKey   = `"crc32":"`
	blankChecksum = "00000000"
	lengthBytes   = 8
)

func update(crc uint32, data []byte) uint32 {
	return crc32.Update(crc, crc32.IEEETable, data)
}

// seal writes into a header the checksum of the file whose data has the given one.
func seal(header []byte, dataChecksum uint32) bool {
	_, field, _ := bytes.Cut(header, []byte(checksumKey))
	if copy(field, blankChecksum) < len(blankChecksum) {
		return false
	}
	copy(field, fmt.Sprintf("%08x", update(dataChecksum, header)))
	return true
}

// Parse checks a file, which may have come from anywhere. The tensors share its memory.
func Parse(file []byte) (File, error) {
	if len(file) < lengthBytes || binary.LittleEndian.Uint64(file) > uint64(len(file)-lengthBytes) {
		return File{}, ErrLayout
	}
	split := lengthBytes + int(binary.LittleEndian.Uint64(file))
	header, data := bytes.Clone(file[:split]), file[split:]
	if !seal(header, update(0, data)) {
		return File{}, ErrLayout
	}
	if !bytes.Equal(header, file[:split]) {
		return File{}, ErrChecksum
	}
	var fields map[string]json.RawMessage
	var meta metadata
	if json.Unmarshal(header[lengthBytes:], &fields) != nil || json.Unmarshal(fields[metadataKey], &meta) != nil {
		return File{}, ErrLayout
	}
	if meta.Format != Format {
		return File{}, ErrFormat
	}
	delete(fields, metadataKey)
	tensors, err := locate(fields, data)
	return File{Description: meta.Description, Tensors: tensors}, err
}

// locate demands that the tensors cover the data exactly, so none can share bytes.
func locate(fields map[string]json.RawMessage, data []byte) ([]Tensor, error) {
	var tensors []Tensor
	for name, field := range fields {
		t := Tensor{Name: name}
		if json.Unmarshal(field, &t) != nil || cellBytes[t.Type] == 0 || slices.ContainsFunc(t.Shape, func(n int) bool { return n < 0 }) {
			return nil, ErrLayout
		}
		tensors = append(tensors, t)
	}
	slices.SortFunc(tensors, func(a, b Tensor) int {
		return cmp.Or(slices.Compare(a.Offsets[:], b.Offsets[:]), cmp.Compare(a.Name, b.Name))
	})
	at := 0
	for i, t := range tensors {
		end := t.Offsets[1]
		if t.Offsets[0] != at || end < at || end > len(data) || t.size() != float64(end-at) {
			return nil, ErrLayout
		}
		tensors[i].Data, at = data[at:end:end], end
	}
	if at != len(data) {
		return nil, ErrLayout
	}
	return tensors, nil
}

// Writer writes a file's data first and its header last, so that the data can
// be streamed before its shape is known.
type Writer struct {
	to       io.WriterAt
	room     int
	size     int64
	checksum uint32
}

// NewWriter leaves room bytes for the header: a multiple of 8.
func NewWriter(to io.WriterAt, room int) *Writer {
	return &Writer{to: to, room: room, size: int64(room)}
}

// Append adds bytes of the first tensor, ahead of those that Finish is given.
func (w *Writer) Append(data []byte) error {
	// The checksum brings a piece into cache for the write. Pieces that are aligned
	// in the file get large pages, which are quicker to write and to map.
	const cached = 512 << 10
	for len(data) > 0 {
		piece := data[:min(len(data), cached-int(w.size%cached))]
		w.checksum = update(w.checksum, piece)
		if _, err := w.to.WriteAt(piece, w.size); err != nil {
			return err
		}
		w.size, data = w.size+int64(len(piece)), data[len(piece):]
	}
	return nil
}

// Finish appends the tensors' data, writes the header, and returns the size of the file.
func (w *Writer) Finish(f File) (int64, error) {
	for _, t := range f.Tensors {
		if err := w.Append(t.Data); err != nil {
			return 0, err
		}
	}
	text := f.header()
	if lengthBytes+len(text) > w.room {
		return 0, fmt.Errorf("safetensors: a header of %d bytes has room for %d", len(text), w.room)
	}
	header := bytes.Repeat([]byte(" "), w.room)
	binary.LittleEndian.PutUint64(header, uint64(w.room-lengthBytes))
	copy(header[lengthBytes:], text)
	seal(header, w.checksum)
	_, err := w.to.WriteAt(header, 0)
	return w.size, err
}

// Write writes a whole file, and returns its size.
func Write(to io.WriterAt, f File) (int64, error) {
	const alignment = 64
	return NewWriter(to, (lengthBytes+len(f.header())+alignment-1)&-alignment).Finish(f)
}

func (f File) header() []byte {
	fields := map[string]any{metadataKey: metadata{blankChecksum, Format, f.Description}}
	at := 0
	for _, t := range f.Tensors {
		t.Offsets = [2]int{at, at + int(t.size())}
		fields[t.Name], at = t, t.Offsets[1]
	}
	text, _ := json.Marshal(fields) // strings and integers always marshal
	return text
}
