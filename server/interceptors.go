package server

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	middleware "github.com/grpc-ecosystem/go-grpc-middleware/v2"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/auth"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/logging"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/selector"
	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc/filters"
	"go.opentelemetry.io/otel/propagation"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/basis/basis/engine"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server/fault"
)

// interceptors declares what every call goes through, outermost first.
func (s *Server) interceptors() []grpc.ServerOption {
	var options []grpc.ServerOption
	use := func(unary grpc.UnaryServerInterceptor, stream grpc.StreamServerInterceptor) {
		options = append(options, grpc.ChainUnaryInterceptor(unary), grpc.ChainStreamInterceptor(stream))
	}
	if s.config.Traces != nil {
		options = append(options, grpc.StatsHandler(otelgrpc.NewServerHandler(
			otelgrpc.WithTracerProvider(s.config.Traces),
			otelgrpc.WithPropagators(propagation.TraceContext{}),
			otelgrpc.WithFilter(filters.Not(filters.HealthCheck())),
		)))
	}
	if s.metrics != nil {
		use(s.metrics.calls.UnaryServerInterceptor(), s.metrics.calls.StreamServerInterceptor())
	}
	logger, logged := logging.LoggerFunc(s.log), selector.MatchFunc(s.isLogged)
	logOptions := []logging.Option{
		logging.WithLogOnEvents(logging.FinishCall), logging.WithLevels(levelOf), logging.WithErrorFields(errorFields),
		logging.WithDisableLoggingFields(logging.SystemTag[0], logging.ComponentFieldKey, logging.MethodTypeFieldKey),
	}
	use(selector.UnaryServerInterceptor(logging.UnaryServerInterceptor(logger, logOptions...), logged),
		selector.StreamServerInterceptor(logging.StreamServerInterceptor(logger, logOptions...), logged))
	use(s.classifyUnary, s.classifyStream)
	recovered := recovery.WithRecoveryHandler(engine.Recovered)
	use(recovery.UnaryServerInterceptor(recovered), recovery.StreamServerInterceptor(recovered))
	if s.config.Security.TokenFile != "" {
		use(auth.UnaryServerInterceptor(s.guard.Authorize), auth.StreamServerInterceptor(s.guard.Authorize))
	}
	return append(options, grpc.ChainStreamInterceptor(s.limitStreams, s.endHealthWatches))
}

// isLogged leaves the calls that come by the thousand to the debug level.
func (s *Server) isLogged(ctx context.Context, call interceptors.CallMeta) bool {
	frequent := call.Service == grpc_health_v1.Health_ServiceDesc.ServiceName || call.Method == "Apply"
	if frequent {
		return s.config.Logger.Enabled(ctx, slog.LevelDebug)
	}
	return s.config.Logger.Enabled(ctx, slog.LevelInfo)
}

// log leaves out the text of errors, which may quote a client's cells or labels.
func (s *Server) log(ctx context.Context, level logging.Level, message string, fields ...any) {
	kept := logging.Fields(slices.Clone(fields))
	kept.Delete("grpc.error")
	s.config.Logger.Log(ctx, slog.Level(level), message, kept...)
}

func levelOf(code codes.Code) logging.Level {
	if code == codes.Internal || code == codes.DataLoss {
		return logging.LevelError
	}
	return logging.LevelInfo
}

func errorFields(err error) logging.Fields {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return logging.Fields{"reason", known.Kind.Reason.String()}
	}
	return nil
}

// classify gives a handler's error its status, and logs what the client is not told.
func (s *Server) classify(ctx context.Context, method string, err error) error {
	if _, ours := errors.AsType[*fault.Error](err); !ours && status.Code(err) != codes.Unknown {
		return err // nil, or a status from gRPC itself
	}
	failure := fault.Of(err)
	if failure.Detail != "" {
		s.config.Logger.ErrorContext(ctx, "call failed", "method", method, "cause", failure.Detail)
	}
	return failure
}

func (s *Server) classifyUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	reply, err := handler(ctx, request)
	return reply, s.classify(ctx, info.FullMethod, err)
}

func (s *Server) classifyStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	return s.classify(stream.Context(), info.FullMethod, handler(service, stream))
}

// limitStreams bounds the streams that carry rows or bytes, and so their buffers.
func (s *Server) limitStreams(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	if strings.HasPrefix(info.FullMethod, "/basis.") && info.FullMethod != basisv1.ModelService_WatchFit_FullMethodName {
		if !s.streams.TryAcquire(1) {
			return fault.Busy.Errorf("%d streams are open, which is the limit; try again later, or raise the server's --streams", s.config.Streams)
		}
		defer s.streams.Release(1)
	}
	return handler(service, stream)
}

// endHealthWatches keeps those streams, which never end by themselves, from holding up a drain.
func (s *Server) endHealthWatches(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	if info.FullMethod != grpc_health_v1.Health_Watch_FullMethodName {
		return handler(service, stream)
	}
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	defer context.AfterFunc(s.draining, cancel)()
	return handler(service, &middleware.WrappedServerStream{ServerStream: stream, WrappedContext: ctx})
}
