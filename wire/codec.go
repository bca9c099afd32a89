package wire

import (
	"bytes"
	"encoding/binary"
	"io"

	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	basisv1 "github.com/basis/basis/gen/basis/v1"
)

// bulkBytes is the size from which saving a copy is worth walking a message by reflection.
const bulkBytes = 64 << 10

// Codec returns gRPC's own codec, but for one thing: it moves a large field of
// bytes straight from the network's frames to a [Buffer]. gRPC's first joins the
// frames, and so copies every matrix twice.
func Codec() encoding.CodecV2 { return codec{encoding.GetCodecV2(protocodec.Name)} }

type codec struct{ encoding.CodecV2 }

func (c codec) Unmarshal(data mem.BufferSlice, v any) error {
	message, ok := v.(proto.Message)
	if !ok || data.Len() < bulkBytes {
		return c.CodecV2.Unmarshal(data, v)
	}
	r := data.Reader()
	defer r.Close()
	proto.Reset(message)
	return read(r, data.Len(), message.ProtoReflect())
}

// read merges the next size bytes into m. It follows the first few fields
// itself, and leaves all that is small or unusual to the library.
func read(r *mem.Reader, size int, m protoreflect.Message) error {
	const mostFields = 4
	for i := 0; i < mostFields && size >= bulkBytes; i++ {
		head := peek(r, 2*binary.MaxVarintLen64)
		number, kind, tagBytes := protowire.ConsumeTag(head)
		length, lengthBytes := protowire.ConsumeVarint(head[max(tagBytes, 0):])
		field, prefix := m.Descriptor().Fields().ByNumber(number), tagBytes+lengthBytes
		if kind == protowire.VarintType {
			length = 0
		} else if kind != protowire.BytesType {
			break
		}
		if field == nil || tagBytes < 0 || lengthBytes < 0 || length > uint64(size-prefix) {
			break
		}
		var err error
		switch n := int(length); {
		case n < bulkBytes || field.Cardinality() == protoreflect.Repeated || (field.Message() == nil && field.Kind() != protoreflect.BytesKind):
			err = merge(take(r, prefix+n), m)
		case field.Message() != nil:
			take(r, prefix)
			err = read(r, n, m.Mutable(field).Message())
		default:
			take(r, prefix)
			bulk := Buffer[byte](n)
			_, err = io.ReadFull(r, bulk)
			m.Set(field, protoreflect.ValueOfBytes(bulk))
			if matrix, ok := m.Interface().(*basisv1.Matrix); ok {
				matrix.Raw = bulk // Set drops the capacity, by which Recycle knows a buffer
			}
		}
		if err != nil {
			return err
		}
		size -= prefix + int(length)
	}
	return merge(take(r, size), m)
}

func merge(encoded []byte, m protoreflect.Message) error {
	return proto.UnmarshalOptions{Merge: true}.Unmarshal(encoded, m.Interface())
}

// peek copies the next n bytes, which must be there.
func peek(r *mem.Reader, n int) []byte {
	frames, _ := r.Peek(n, nil)
	return bytes.Join(frames, nil)
}

func take(r *mem.Reader, n int) []byte {
	taken := peek(r, n)
	_, _ = r.Discard(n)
	return taken
}
