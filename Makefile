# `make help` lists the targets. Those that need system packages install them on Debian and Ubuntu, saying so first.

export CGO_ENABLED := 0
.NOTPARALLEL:

# Extra arguments for go test, and the packages to test: make race TESTFLAGS='-run Batch' PACKAGES=.
TESTFLAGS ?=
PACKAGES ?=
SHARED ?= ../shared
# The commit whose exported API and saved files must keep working.
RELEASE := a29753f

# The integrations are modules of their own, so that the library has none of their dependencies.
GOMLX := integrations/gomlx
BEAM := integrations/beam
INTEGRATIONS := $(GOMLX) $(GOMLX)/examples $(BEAM)
MODULES ?= . $(INTEGRATIONS)

PLATFORMS := linux/amd64 linux/arm64 windows/amd64
PROFILES ?= separate-memory non-coherent coarse-alignment minimum-limits no-extensions no-timestamps slow-fences all
# Package shaders is slow, and only these change the kernels or the bindings that it picks. The last includes the rest.
KERNEL_PROFILES := coarse-alignment minimum-limits no-extensions all

# Drivers are named as scripts/on-driver takes them.
SOFTWARE_DRIVERS ?= lavapipe mesa26 swiftshader
HARDWARE_MODELS ?= amd:polaris10 amd:navi31 intel:tgl intel:lnl
# The peers for bench-peers, as peers/compare takes them. The default is all that can run.
PEERS ?=
FUZZFLAGS ?= --count 20000

RUN_NEEDS := libvulkan1 mesa-vulkan-drivers
TEST_NEEDS := $(RUN_NEEDS) vulkan-validationlayers spirv-tools libvulkan-dev gcc libc6-dev
GLFW_NEEDS := xvfb xauth libgl-dev libx11-dev libxcursor-dev libxi-dev libxinerama-dev libxrandr-dev libxxf86vm-dev
SHIM_NEEDS := gcc libc6-dev python3 xz-utils
LINT_NEEDS := $(GLFW_NEEDS) gcc libc6-dev shellcheck
WINE_NEEDS := wine wine64 xvfb xauth gcc-mingw-w64-x86-64-win32

all_packages = $(or $(PACKAGES),./...)
device_packages = $(or $(PACKAGES),$(shell scripts/device-packages))
# The go command cannot see which driver a result came from, so none is cached.
go_test = scripts/on-lavapipe go test -count=1

.PHONY: help demo vkc test race checkptr profiles test-mesa26 test-swiftshader test-compile-only test-dawn test-windows test-glfw \
	test-install test-gomlx test-model test-beam pin api corpus fuzz fuzz-binary soak lint cross dist bench bench-peers clean test-needs all-needs swiftshader

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-18s %s\n", $$1, $$2 }' Makefile

demo: ## Run a kernel on the best device
	@scripts/need $(RUN_NEEDS)
	go run ./examples/add

vkc: ## Build bin/vkc
	go build -o bin/ ./cmd/vkc

test-needs:
	@scripts/need $(TEST_NEEDS)

all-needs:
	@scripts/need $(sort $(TEST_NEEDS) $(GLFW_NEEDS) $(WINE_NEEDS) $(SHIM_NEEDS) $(LINT_NEEDS))

swiftshader:
	@scripts/fetch-driver swiftshader

# Package shaders takes longest, so it starts first.
test: test-needs ## Run the tests on lavapipe, under the validation layer
	$(go_test) $(TESTFLAGS) $(or $(PACKAGES),./shaders ./...)

race: test-needs ## Run the short tests with the race detector
	CGO_ENABLED=1 $(go_test) -short -race $(TESTFLAGS) $(or $(PACKAGES),$(device_packages) ./internal/diskcache)
	$(if $(PACKAGES),,CGO_ENABLED=1 scripts/on-lavapipe go -C $(GOMLX) test -count=1 -short -race -run Concurrent $(TESTFLAGS) .)

checkptr: test-needs ## Run the short tests with pointer checks and constant garbage collection
	$(go_test) -short -gcflags='$(shell go list -m)/...=-d=checkptr' -exec 'env GOGC=1' $(TESTFLAGS) $(device_packages)

profiles: test-needs ## Run the short tests on each kind of simulated hardware
	scripts/on-lavapipe scripts/test-profiles '$(PROFILES)' '$(or $(PACKAGES),$(filter-out ./shaders,$(device_packages)))' $(TESTFLAGS)
	$(if $(PACKAGES),,scripts/on-lavapipe scripts/test-profiles '$(filter $(KERNEL_PROFILES),$(PROFILES))' ./shaders $(TESTFLAGS))

test-mesa26: test-needs ## Run the short tests on lavapipe from Mesa 26 (needs micromamba)
	scripts/on-driver mesa26 go test -count=1 -short $(TESTFLAGS) $(device_packages)
	scripts/on-driver mesa26 go test -count=1 -run 'TestAttentionMatchesGo' $(TESTFLAGS) ./shaders # every mask, on matrix units
	@scripts/conda-package libvulkan-headers 1.4.341 # Debian 12's headers and spirv-val are too old to judge subgroup matrices
	CPATH=$(CURDIR)/.cache/libvulkan-headers-1.4.341/include scripts/on-driver mesa26 go test -count=1 -run 'Headers|Tiles' ./tests/abi ./spirv

test-swiftshader: test-needs ## Run the execution cases and some generated programs on SwiftShader (needs Debian 12)
	scripts/on-driver swiftshader go test -count=1 -run 'TestExecutionCases|TestRandomTextureCases|TestCubeEdges|TestGeneratedPrograms' $(TESTFLAGS) ./shaders ./internal/randprog
	scripts/on-driver lavapipe+swiftshader go test -count=1 -run 'TestPool|TestCopyBetween' $(TESTFLAGS) ./tests/faults

test-compile-only: test-needs ## Have Mesa's AMD and Intel drivers compile every kernel, without the hardware (needs Debian 12)
	@scripts/need $(SHIM_NEEDS)
	VKC_TEST_CORPUS=$(realpath $(SHARED)/corpus) scripts/test-compile-only '$(HARDWARE_MODELS)' $(TESTFLAGS)

test-dawn: ## Run the texture cases on Dawn, on Mesa 26 (needs npm and micromamba)
	npm install --silent --ignore-scripts --prefix .cache/dawn webgpu@0.6.2
	cp peers/dawn_cases.mjs .cache/dawn
	scripts/on-driver mesa26 node .cache/dawn/dawn_cases.mjs shaders/testdata/execute/textures.jsonl

test-windows: test-needs ## Run the short tests as Windows programs, under Wine
	@scripts/need $(WINE_NEEDS)
	scripts/on-lavapipe scripts/test-windows -short $(TESTFLAGS) $(all_packages)

test-glfw: test-needs ## Test opening a device through GLFW, with and without a display
	@scripts/need $(GLFW_NEEDS)
	CGO_ENABLED=1 xvfb-run -a $(go_test) -tags glfw $(TESTFLAGS) ./vk/glfwloader

test-install: test-needs ## Install each module as a new user would, and run their READMEs' examples
	$(go_test) -tags install $(TESTFLAGS) ./tests/install

test-gomlx: test-needs ## Test the GoMLX backend and its examples on Mesa 26 (needs micromamba)
	scripts/on-driver mesa26 scripts/test-compliance
	scripts/on-driver mesa26 go -C $(GOMLX) test -count=1 -skip '^TestCompliance$$' $(TESTFLAGS) ./...
	scripts/on-driver mesa26 go -C $(GOMLX)/examples test -count=1 $(TESTFLAGS) ./...

test-model: test-needs ## Compare the search example's vectors with ONNX Runtime's, on Mesa 26 (downloads 91 MB once)
	scripts/on-driver mesa26 go -C $(GOMLX)/examples test -count=1 -tags model -run 'ONNX|README' $(TESTFLAGS) ./search

# Vetting would analyse all of Beam, and lint has done it.
test-beam: test-needs ## Test the Beam transform and its example on Prism, with the worker in a process of its own
	scripts/on-lavapipe go -C $(BEAM) test -count=1 -vet=off $(TESTFLAGS) ./...

# Their replace directives hold only in a checkout. Elsewhere this is the oldest library that they are built with.
pin: ## Make the integrations require this commit of the library
	version=v0.0.0-$$(TZ=UTC git show --no-patch --abbrev=12 --date=format-local:%Y%m%d%H%M%S --format=%cd-%h); \
	for module in $(INTEGRATIONS); do go -C $$module mod edit -require=$(shell go list -m)@$$version || exit; done; \
	go -C $(GOMLX)/examples mod edit -require=$(shell go list -m)/$(GOMLX)@$$version

api: ## Compare the exported API with that of the last release
	scripts/check-api $(RELEASE)

corpus: test-needs vkc ## Run the case files in ../shared, if they are there, on each software driver
	scripts/test-corpus $(SHARED) '$(SOFTWARE_DRIVERS)'

fuzz-binary: ## Build bin/fuzz, which runs generated programs on any machine
	go build -o bin/ ./tests/fuzz

fuzz: fuzz-binary ## Run 20,000 generated programs on each software driver, and keep the failures in bin/
	@scripts/need $(RUN_NEEDS)
	status=0; for driver in $(SOFTWARE_DRIVERS); do \
		scripts/on-driver $$driver bin/fuzz --out bin/fuzz-$$driver.jsonl $(FUZZFLAGS) || status=1; \
	done; exit $$status

soak: test-needs ## Run the long forms of the load tests on the best device
	VKC_TEST_SOAK=1 go test -count=1 -timeout 0 $(TESTFLAGS) $(or $(PACKAGES),./tests/faults)

# Only vk/glfwloader needs cgo. Without it, the integrations are linted on the build that their tests made.
lint: ## Lint the Go code and the scripts
	@scripts/need $(LINT_NEEDS)
	for module in $(if $(PACKAGES),.,$(MODULES)); do \
		if [ $$module = . ]; then cgo=1; else cgo=0; fi; \
		(cd $$module && CGO_ENABLED=$$cgo $(CURDIR)/scripts/golangci-lint run --build-tags corpus,drivers,glfw,install,model $(all_packages)) || exit; \
	done
	shellcheck .ci/run peers/build peers/compare $(filter-out scripts/wine,$(wildcard scripts/*))
	for module in $(MODULES); do go -C $$module mod tidy -diff || exit; done

# With -trimpath here too, dist and test-windows find the packages compiled.
# The integrations are slow to compile. Their tests and lint build and vet them for Linux, so this does only for Windows.
cross: ## Build and vet for every supported platform
	for platform in $(PLATFORMS); do for module in $(MODULES); do \
		[ $$module = . ] || [ $$platform = windows/amd64 ] || continue; \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		go -C $$module build -trimpath ./... && go -C $$module vet -trimpath ./... || exit; \
	done; done

dist: ## Build vkc for every supported platform, in dist/
	for platform in $(PLATFORMS); do \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		go build -trimpath -ldflags='-s -w' -o dist/$$GOOS-$$GOARCH/ ./cmd/vkc || exit; \
	done

bench: vkc ## Time the benchmark workloads on the best device
	@scripts/need $(RUN_NEEDS)
	bin/vkc bench

bench-peers: ## Time them beside wgpu, raw Vulkan, Dawn, PyTorch and XLA, as far as this machine has those
	@scripts/need $(RUN_NEEDS)
	peers/build bin/peers
	bin/peers/compare $(PEERS)

clean: ## Remove what the other targets built or fetched
	rm -rf bin dist .cache
