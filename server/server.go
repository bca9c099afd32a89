// Package server is the Basis gRPC service. Its handlers are thin: the packages
// beneath it store, fit and apply.
package server

import (
	"context"
	"net"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/basis/basis/engine"
	"github.com/basis/basis/gen"
	basisv1 "github.com/basis/basis/gen/basis/v1"
	"github.com/basis/basis/server/datasets"
	"github.com/basis/basis/server/jobs"
	"github.com/basis/basis/server/memory"
	"github.com/basis/basis/server/models"
	"github.com/basis/basis/server/security"
	"github.com/basis/basis/server/store"
	"github.com/basis/basis/wire"
)

// Server answers calls over one store.
type Server struct {
	config     Config
	store      *store.Store
	shelf      datasets.Shelf
	library    *models.Library
	memory     *memory.Pool
	threads    *engine.Pool
	fitter     *jobs.Fitter
	background jobs.Background
	streams    *semaphore.Weighted
	guard      *security.Guard
	metrics    *metrics

	grpc     *grpc.Server
	health   *health.Server
	draining context.Context // ends once new calls are refused
	refuse   context.CancelFunc
}

// New opens the store and makes a server, which must be closed.
func New(config Config) (_ *Server, err error) {
	c := config.WithDefaults()
	if err := c.check(); err != nil {
		return nil, err
	}
	s := &Server{
		config: c, memory: memory.NewPool(c.Memory), threads: engine.NewPool(c.Threads),
		streams: semaphore.NewWeighted(int64(c.Streams)), health: health.NewServer(),
	}
	s.draining, s.refuse = context.WithCancel(context.Background())
	if s.guard, err = security.NewGuard(c.Security, c.Logger); err != nil {
		return nil, err
	}
	if c.Backend == nil {
		if c.Backend, err = store.OpenDisk(c.Data, c.Disk); err != nil {
			return nil, err
		}
	}
	s.store = store.New(c.Backend, c.Staleness)
	s.shelf = datasets.Shelf{Store: s.store, SegmentBytes: c.SegmentBytes}
	s.library = models.NewLibrary(s.store, c.CacheBytes())
	s.fitter = jobs.NewFitter(jobs.Resources{
		Shelf: s.shelf, Library: s.library, Memory: s.memory, Threads: s.threads, Fits: c.Fits, Queue: c.Queue, Ended: s.fitEnded,
	})
	if s.background, err = c.Background(s.fitter); err != nil {
		return nil, err
	}
	s.metrics = s.newMetrics()
	s.grpc = grpc.NewServer(append(s.transport(), s.interceptors()...)...)
	s.register()
	return s, nil
}

func (s *Server) transport() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.Creds(s.guard.Credentials()),
		grpc.ForceServerCodecV2(wire.Codec()),
		grpc.StaticStreamWindowSize(4 << 20),
		grpc.StaticConnWindowSize(16 << 20),
		grpc.ReadBufferSize(256 << 10),
		grpc.WriteBufferSize(256 << 10),
		grpc.MaxConcurrentStreams(2048),
		grpc.MaxHeaderListSize(64 << 10),
		grpc.NumStreamWorkers(64), // reused goroutines have grown their stacks already
		grpc.WaitForHandlers(true),
		// Proxies and their clients ping far more often than gRPC's default allows.
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: 30 * time.Second, Timeout: 20 * time.Second}),
	}
}

func (s *Server) register() {
	basisv1.RegisterDatasetServiceServer(s.grpc, datasetService{Server: s})
	basisv1.RegisterModelServiceServer(s.grpc, modelService{Server: s})
	for service := range s.grpc.GetServiceInfo() {
		s.health.SetServingStatus(service, grpc_health_v1.HealthCheckResponse_SERVING)
	}
	grpc_health_v1.RegisterHealthServer(s.grpc, s.health)
	options := reflection.ServerOptions{Services: s.grpc, DescriptorResolver: commentedFiles{}}
	grpc_reflection_v1.RegisterServerReflectionServer(s.grpc, reflection.NewServerV1(options))
	grpc_reflection_v1alpha.RegisterServerReflectionServer(s.grpc, reflection.NewServer(options))
}

// commentedFiles puts off parsing the descriptors until reflection is used.
type commentedFiles struct{}

func (commentedFiles) FindFileByPath(path string) (protoreflect.FileDescriptor, error) {
	return gen.Files().FindFileByPath(path)
}

func (commentedFiles) FindDescriptorByName(name protoreflect.FullName) (protoreflect.Descriptor, error) {
	return gen.Files().FindDescriptorByName(name)
}

// Serve answers calls, resumes fits and sweeps files until ctx ends. It then
// turns unhealthy, and gives the calls under way until the drain's deadline.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	if err := s.config.Security.CheckAddress(listener.Addr()); err != nil {
		listener.Close()
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	var chores sync.WaitGroup
	defer chores.Wait()
	defer stop()
	chores.Go(func() { s.maintain(ctx) })
	chores.Go(func() {
		<-ctx.Done()
		s.drain()
	})
	s.config.Logger.Info("serving", "address", listener.Addr().String(), "memory", engine.Bytes(s.config.Memory).String(), "threads", s.config.Threads)
	if err := s.grpc.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

func (s *Server) maintain(ctx context.Context) {
	for ctx.Err() == nil {
		if err := s.background.Resume(ctx); err != nil && ctx.Err() == nil {
			s.config.Logger.Warn("some fits could not be resumed yet", "error", err)
		}
		s.Sweep(ctx)
		select {
		case <-time.After(s.config.SweepInterval):
		case <-ctx.Done():
		}
	}
}

// Sweep removes expired names and leftover files. What it cannot remove is left for the next.
func (s *Server) Sweep(ctx context.Context) {
	if err := s.store.Sweep(ctx); err != nil && ctx.Err() == nil {
		s.config.Logger.Warn("the sweep was not complete", "error", err)
	}
}

func (s *Server) drain() {
	s.config.Logger.Info("draining")
	s.health.Shutdown()
	time.Sleep(s.config.DrainDelay)
	s.refuse()
	deadline := time.AfterFunc(s.config.DrainTimeout, s.grpc.Stop)
	defer deadline.Stop()
	s.grpc.GracefulStop()
}

// Healthy reports what the health service does.
func (s *Server) Healthy(ctx context.Context) bool {
	reply, _ := s.health.Check(ctx, new(grpc_health_v1.HealthCheckRequest))
	return reply.GetStatus() == grpc_health_v1.HealthCheckResponse_SERVING
}

// Close stops the server at once, and waits for its goroutines. Background fits
// stay in the store, to be resumed.
func (s *Server) Close() {
	s.grpc.Stop()
	s.background.Close()
	s.store.Close()
}
