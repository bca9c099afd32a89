# The protoc plugins are installed outside the clone at these versions.
plugins := google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12 google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2
plugin-folder := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/basis/plugins
# Runs a command with the tools that come from conda-forge.
conda := .ci/conda .ci/tools.txt
# Runs a command with SeaweedFS and Temporal on PATH.
servers := .ci/conda .ci/cluster.txt

SHELL := /usr/bin/env bash

.PHONY: build dist cluster test test-kernels test-examples test-installed test-python test-race test-cluster test-long fuzz
.PHONY: lint lint-go lint-python generate fresh breaking freeze-contract
.PHONY: bench bench-kernels bench-width bench-large bench-serving bench-upload bench-cluster

build:
	CGO_ENABLED=0 go build -trimpath -o basis ./cmd/basis

# An archive for each platform, and the Python client's wheel.
VERSION   = $(shell git describe --tags --always --dirty)
PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
dist:
	$(conda) .ci/dist $(VERSION) $(PLATFORMS)

# Two replicas and two workers on loopback, until Ctrl-C.
cluster: build
	$(servers) go run ./examples/cluster

test:
	go test ./...

# The kernels that this processor would not choose. Needs Debian's qemu-user-static.
on-kernels := $(addprefix ./engine/,internal/simd internal/linalg kmeans)
test-kernels:
	go test -tags purego $(on-kernels)
	GODEBUG=cpu.avx512f=off go test -count 1 $(on-kernels)
	GOARCH=arm64 go test -exec qemu-aarch64-static ./engine/internal/simd ./engine/internal/lsq

# Needs Node.
test-examples:
	npm ci --prefix examples/node
	$(conda) .ci/with-server .ci/examples

test-installed:
	$(conda) .ci/installed

test-python:
	$(conda) pytest -p no:cacheprovider client/python

# The packages whose tests run goroutines. The others would add minutes of compiling libraries.
test-race:
	CGO_ENABLED=1 go test -race ./server ./server/memory ./server/store ./client ./client/table ./engine

test-cluster:
	$(servers) go test -tags cluster -parallel 4 ./server/cluster ./server/store/bucket

# Kills, a 10 GB dataset, 50 fits at once, and a soak of 10 minutes.
test-long: build
	go test -tags long -v -count 1 -timeout 30m -run 'TestKills|TestTenGigabytes|TestFifty|TestSoak' ./server

FUZZTIME = 1m
fuzz:
	git grep -oE '^func Fuzz\w+' | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) "./$$(dirname $$file)" || exit; done

lint: lint-go lint-python

lint-go:
	$(conda) buf lint && $(conda) buf format --diff --exit-code
	$(conda) golangci-lint run --allow-parallel-runners --build-tags cluster,long
	$(conda) sh -c 'cd engine/internal/simd/asm && golangci-lint run --allow-parallel-runners'

lint-python:
	$(conda) ruff check && $(conda) ruff format --diff
	$(conda) mypy $$(git ls-files '*.py' ':!*/basis/v1/*')

generate:
	for plugin in $(plugins); do GOBIN=$(plugin-folder) go install $$plugin || exit; done
	$(conda) buf format --write
	PATH=$(plugin-folder):$$PATH $(conda) buf generate
	$(conda) buf build --as-file-descriptor-set --exclude-imports --output gen/basis.binpb
	rm -rf client/python/src/basis/v1
	$(conda) python -m grpc_tools.protoc -I proto proto/basis/v1/*.proto \
		$(foreach kind,python pyi grpc_python,--$(kind)_out=client/python/src)
	grep -L ServiceStub client/python/src/basis/v1/*_grpc.py | xargs rm
	touch client/python/src/basis/v1/__init__.py
	go generate ./engine/internal/simd

# Fails if the committed generated code or go.mod is not what the tools make of the sources.
fresh: generate
	go mod tidy -diff && go mod tidy -C engine/internal/simd/asm -diff
	@changed=$$(git status --porcelain) && [[ -z $$changed ]] || { echo "not committed:"; echo "$$changed"; false; }

# Fails if the protos would break a client of the released contract, which freeze-contract records.
breaking:
	$(conda) buf breaking --against proto/released.binpb

freeze-contract:
	$(conda) buf build --exclude-source-info --output proto/released.binpb

# For instance: make bench ARGS="--rounds 3 kmeans". With AVX2=1, no side uses AVX-512.
peers := bench/python $(if $(AVX2),--avx2)
bench: build
	.ci/debian dataset-fashion-mnist
	$(peers) bench/compare.py ./basis $(ARGS)

bench-kernels:
	$(peers) bench/kernels.py

# For instance: make bench-width ARGS="pca lda".
bench-width:
	$(peers) bench/width.py $(ARGS)

bench-large: build
	$(peers) bench/large.py ./basis $(ARGS)

bench-serving: build
	go test -tags long -v -run '^$$' -bench '$(or $(ARGS),.)' -benchtime 1x -timeout 30m ./server

bench-cluster:
	$(servers) go test -tags cluster -run '^$$' -bench . -benchtime 1x ./server/cluster

bench-upload: build
	PYTHONPATH=client/python/src $(peers) bench/upload.py ./basis
