package server_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"

	"github.com/basis/basis/client"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server"
	"github.com/basis/basis/server/fault"
	"github.com/basis/basis/server/store"
	"github.com/basis/basis/server/telemetry"
)

func (f *fixture) dial() *grpc.ClientConn {
	conn := must(grpc.NewClient(f.address, grpc.WithTransportCredentials(insecure.NewCredentials())))
	f.t.Cleanup(func() { conn.Close() })
	return conn
}

func (f *fixture) health() grpc_health_v1.HealthClient {
	return grpc_health_v1.NewHealthClient(f.dial())
}

// startWithMetrics also returns a function that sums a metric over its labels.
func startWithMetrics(t *testing.T, config server.Config) (*fixture, func(name string) float64) {
	registry := prometheus.NewRegistry()
	config.Metrics = registry
	return start(t, config), func(name string) (sum float64) {
		for _, family := range must(registry.Gather()) {
			for _, m := range family.Metric {
				if family.GetName() == name {
					sum += m.GetGauge().GetValue() + m.GetCounter().GetValue()
				}
			}
		}
		return sum
	}
}

func TestDrain(t *testing.T) {
	f := start(t, server.Config{DrainTimeout: 500 * time.Millisecond})
	health := must(f.health().Watch(f.ctx, &grpc_health_v1.HealthCheckRequest{}))
	f.equal(must(health.Recv()), &grpc_health_v1.HealthCheckResponse{Status: grpc_health_v1.HealthCheckResponse_SERVING})
	prompt := f.beginUpload(&client.UploadHeader{UploadToken: "t"}).send(noise(1, segmentRows, 1))
	stuck := make(chan error)
	go func() { stuck <- only(f.Models.Fit(f.ctx, endless("m", false))) }()
	f.awaitState("m", basisv1.FitState_FIT_STATE_RUNNING)

	go f.drain()
	f.equal(must(health.Recv()), &grpc_health_v1.HealthCheckResponse{Status: grpc_health_v1.HealthCheckResponse_NOT_SERVING})
	must(prompt.finish(segmentRows))
	if err := <-stuck; !strings.Contains(err.Error(), "Unavailable") {
		t.Errorf("got %v", err)
	}
}

func TestReflectionHasComments(t *testing.T) {
	f := start(t, server.Config{})
	stream := must(grpc_reflection_v1.NewServerReflectionClient(f.dial()).ServerReflectionInfo(f.ctx))
	f.ok(stream.Send(parse[grpc_reflection_v1.ServerReflectionRequest](`{"fileContainingSymbol":"basis.v1.ModelService"}`)))
	if all := bytes.Join(must(stream.Recv()).GetFileDescriptorResponse().GetFileDescriptorProto(), nil); !bytes.Contains(all, []byte("The length of a row.")) {
		t.Error("the comments are missing")
	}
}

func TestMetricsAndProfilesOverHTTP(t *testing.T) {
	registry := telemetry.NewRegistry()
	f := start(t, server.Config{Metrics: registry})
	f.fitAxes()
	metrics := must(telemetry.ServeMetrics("127.0.0.1:0", registry, func(context.Context) bool { return false }))
	defer metrics.Close()
	profiles := must(telemetry.ServeProfiles("127.0.0.1:0"))
	defer profiles.Close()
	for url, words := range map[string][]string{
		metrics.Addr + "/metrics": {
			`basis_fits_total{algorithm="pca",outcome="succeeded"} 1`, "basis_fits_queued 0", "basis_memory_reserved_bytes 0",
			`grpc_server_handled_total{grpc_code="OK",grpc_method="Fit"`,
		},
		metrics.Addr + "/healthz":       {"503"},
		metrics.Addr + "/debug/pprof/":  {"404"},
		profiles.Addr + "/debug/pprof/": {"goroutine"},
	} {
		reply := must(http.Get("http://" + url))
		text := reply.Status + string(must(io.ReadAll(reply.Body)))
		reply.Body.Close()
		for _, want := range words {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %s", url, want)
			}
		}
	}
}

func TestTraceContinuesTheCallers(t *testing.T) {
	const traceID = "0af7651916cd43dd8448eb211c80319c"
	spans := tracetest.NewSpanRecorder()
	f := start(t, server.Config{Traces: trace.NewTracerProvider(trace.WithSpanProcessor(spans))})
	f.ctx = metadata.AppendToOutgoingContext(f.ctx, "traceparent", "00-"+traceID+"-b7ad6b7169203331-01")
	f.fitAxes()
	f.drain()
	if ended := spans.Ended(); len(ended) != 1 || ended[0].Name() != "basis.v1.ModelService/Fit" || ended[0].SpanContext().TraceID().String() != traceID {
		t.Errorf("got %v", ended)
	}
}

func TestPanicReachesTheLogButNotTheClient(t *testing.T) {
	var log bytes.Buffer
	var broken atomic.Bool
	disk := must(store.OpenDisk(t.TempDir(), 0))
	disk.Fail = func(operation string) error {
		if operation == "read" && broken.Load() {
			panic("the cause")
		}
		return nil
	}
	f := start(t, server.Config{Backend: disk, Logger: slog.New(slog.NewJSONHandler(&log, nil))})
	broken.Store(true)
	err := only(f.Model(f.ctx, "m"))
	f.refused(err, fault.Internal, "its log")
	broken.Store(false)
	f.fitAxes()
	f.drain()
	if text := log.String(); strings.Contains(err.Error(), "panic") || !strings.Contains(text, "panic: the cause") || strings.Contains(text, "goroutine") {
		t.Errorf("got %v, and the log:\n%s", err, text)
	}
}
