package server_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/basis/basis/client"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server"
	"github.com/basis/basis/server/fault"
	"github.com/basis/basis/server/safetensors"
	"github.com/basis/basis/wire"
)

// methods returns every call of the contract.
func methods() (all []protoreflect.MethodDescriptor) {
	for _, file := range []protoreflect.FileDescriptor{basisv1.File_basis_v1_model_service_proto, basisv1.File_basis_v1_dataset_service_proto} {
		for i := range file.Services().Get(0).Methods().Len() {
			all = append(all, file.Services().Get(0).Methods().Get(i))
		}
	}
	return all
}

// call sends whichever messages are well formed to a method, and returns how the call ended.
func call(ctx context.Context, conn *grpc.ClientConn, method protoreflect.MethodDescriptor, messages ...[]byte) error {
	ctx, stop := context.WithTimeout(ctx, 500*time.Millisecond)
	defer stop()
	path := "/" + string(method.Parent().FullName()) + "/" + string(method.Name())
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, path)
	if err != nil {
		return err
	}
	for i, encoded := range messages {
		message := dynamicpb.NewMessage(method.Input())
		if proto.Unmarshal(encoded, message) != nil {
			message.Reset()
		}
		if i == 0 || method.IsStreamingClient() {
			_ = stream.SendMsg(message) // the cause of a failure comes from RecvMsg
		}
	}
	for err = stream.CloseSend(); err == nil; {
		err = stream.RecvMsg(dynamicpb.NewMessage(method.Output()))
	}
	return err
}

// sampleCall is a sound call, as a method's number and three messages.
type sampleCall struct {
	method   uint8
	messages [3][]byte
}

func sampleCalls() (all []sampleCall) {
	add := func(messages ...proto.Message) {
		var c sampleCall
		for i, method := range methods() {
			if method.Input() == messages[0].ProtoReflect().Descriptor() {
				c.method = uint8(i)
			}
		}
		for i, message := range messages {
			c.messages[i] = must(proto.Marshal(message))
		}
		all = append(all, c)
	}
	for _, algorithm := range algorithmNames() {
		add(&basisv1.FitRequest{Name: "f", Replace: true, Spec: spec(`{"seed":1,"` + algorithm + `":{}}`), Chunk: rowsFor(algorithm, 14)})
	}
	const chunk, finish = `{"chunk":{"features":{"columns":3,"values":[1,2,3,4,6,9]},"labels":["a","b"],"ids":["x","y"]}}`, `{"finish":{"rows":2}}`
	add(parse[basisv1.FitRequest](`{"name":"f","replace":true,"ttl":"9s","spec":{"through":"m","kmeans":{"clusters":2,"initDataset":"d"}},"datasets":["d"]}`))
	add(parse[basisv1.ApplyRequest](`{"model":"m","operation":4,"exclude":[0],"columnNames":["2","1","0"],"features":{"columns":3,"values":[1,2,3]}}`))
	add(parse[basisv1.DownloadDatasetRequest](`{"name":"d","rowOffset":1,"rowLimit":2}`))
	add(parse[basisv1.ReadArrayRequest](`{"model":"m","array":"mean"}`))
	add(parse[basisv1.WatchFitRequest](`{"name":"m"}`))
	add(parse[basisv1.ListModelsRequest](`{"pageSize":1,"pageToken":"a"}`))
	upload, fit, apply := parse[basisv1.UploadDatasetRequest], parse[basisv1.StreamFitRequest], parse[basisv1.StreamApplyRequest]
	add(upload(`{"header":{"name":"u","replace":true,"upload_token":"t","schema":{"features":["a","b","c"]}}}`), upload(chunk), upload(finish))
	add(fit(`{"header":{"name":"f","replace":true,"spec":{"standardize":true,"pca":{"components":1}}}}`), fit(chunk), fit(finish))
	add(apply(`{"header":{"model":"m","output":{"name":"u","replace":true}}}`), apply(chunk), apply(finish))
	return all
}

func FuzzRequests(f *testing.F) {
	for _, c := range sampleCalls() {
		f.Add(c.method, c.messages[0], c.messages[1], c.messages[2])
	}
	s := start(f, server.Config{Memory: 64 << 20})
	conn, all := s.dial(), methods()
	must(s.upload("d", everything(1, 2)))
	must(s.fitInline("m", `{"pca":{}}`, noise(1, 9, 3)))
	f.Fuzz(func(t *testing.T, method uint8, first, second, third []byte) {
		if err := call(t.Context(), conn, all[int(method)%len(all)], first, second, third); status.Code(err) == codes.Internal || status.Code(err) == codes.DataLoss {
			t.Error(err)
		}
	})
}

// FuzzImport edits the description and the arrays of each kind of model, and
// gives the file a sound checksum, so that the edits reach the model's own checks.
func FuzzImport(f *testing.F) {
	s := start(f, server.Config{Memory: 64 << 20})
	var sound []safetensors.File
	for _, algorithm := range algorithmNames() {
		must(s.fitInline("m", `{"standardize":true,"`+algorithm+`":{}}`, rowsFor(algorithm, 20)))
		file := must(safetensors.Parse(must(s.export("m"))))
		f.Add(uint8(len(sound)), file.Description, uint8(0), uint16(0), 1.0, false)
		f.Add(uint8(len(sound)), file.Description, uint8(3), uint16(1), -1e300, true)
		sound = append(sound, file)
	}
	path := filepath.Join(f.TempDir(), "model")
	f.Fuzz(func(t *testing.T, kind uint8, description string, array uint8, cell uint16, value float64, shorten bool) {
		file := safetensors.File{Description: description, Tensors: append([]safetensors.Tensor(nil), sound[int(kind)%len(sound)].Tensors...)}
		tensor := &file.Tensors[int(array)%len(file.Tensors)]
		tensor.Data = bytes.Clone(tensor.Data)
		cells := wire.FromBytes[float64](tensor.Data)
		if cells[int(cell)%len(cells)] = value; shorten {
			tensor.Data = tensor.Data[len(tensor.Data)/tensor.Shape[0]:]
			tensor.Shape = append([]int{tensor.Shape[0] - 1}, tensor.Shape[1:]...)
		}
		out := must(os.Create(path))
		defer out.Close()
		must(safetensors.Write(out, file))
		model, err := s.Import(t.Context(), &client.ImportHeader{Name: "m", Replace: true}, out)
		if err != nil && !is(err, fault.InvalidModelFile) {
			t.Fatal(err)
		}
		for _, op := range model.GetOperations() {
			request := &basisv1.ApplyRequest{Model: "m", Operation: op, Features: noise(1, 3, int(model.FeatureCount)).Features}
			if err := only(s.Models.Apply(t.Context(), request)); err != nil && status.Code(err) != codes.InvalidArgument {
				t.Errorf("%v: %v", op, err)
			}
		}
	})
}

func TestImportRefusals(t *testing.T) {
	f := start(t, server.Config{Memory: 8 << 20})
	f.fitAxes()
	file := must(f.export("m"))
	importing := func(content []byte) error {
		return only(f.Import(f.ctx, &client.ImportHeader{}, bytes.NewReader(content)))
	}
	f.refused(importing(file[:len(file)-1]), fault.InvalidModelFile, "checksum")
	f.refused(importing([]byte("sepal_length,sepal_width")), fault.InvalidModelFile, "not a whole safetensors file")
	f.refused(importing(make([]byte, 9<<20)), fault.OutOfMemory, "limit is 8 MiB")
}
