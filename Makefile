export CGO_ENABLED := 0

BINARY  := bin/claude-foundation
PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
BUILD    = go build -trimpath -ldflags '-X claude-foundation/internal/cli.version=$(VERSION)'

# Go and the linter pass over a folder whose name starts with a dot.
TOOLS      := $(CURDIR)/.tools
WITH_TOOLS := PATH="$(TOOLS)/bin:$(TOOLS)/node_modules/.bin:$$PATH" FOUNDATION_NODE_MODULES="$(TOOLS)/node_modules"

.PHONY: build prove test test-runners runners test-git lint bench-reports install dist

build:
	$(BUILD) -o $(BINARY) ./cmd/claude-foundation

# Builds the tool, and has it prove this repository.
prove: build
	$(BINARY) prove $(PROVE)

# Needs only Go and git. Many tests wait, so more of them run at once than a small machine has processors.
test:
	go test -parallel 4 ./...

# The tests behind the runners tag, and no others. They drive real runners, linters and a browser.
RUNNER_FILES = $(shell grep -rlE --include='*_test.go' '^//go:build.*runners' cmd contracts internal providers)
RUNNER_TESTS = $(shell sed -n 's/^func \(Test[[:alnum:]_]*\).*/\1/p' $(RUNNER_FILES) | paste -sd '|' -)
TURBO := .tools/turbo/node_modules/@turbo
test-runners: runners
	$(WITH_TOOLS) go test -count=1 -timeout 20m -tags runners -run '^($(RUNNER_TESTS))$$' $(sort $(addprefix ./,$(dir $(RUNNER_FILES))))

runners: $(TURBO) $(addsuffix /node_modules/.package-lock.json,.tools .tools/old .tools/newest)
	.ci/install newest-node chromium pytest pre-commit golangci-lint actionlint
	.ci/install old-go old-pytest newest-pytest old-rust newest-rust

.tools/node_modules/.package-lock.json: testdata/runners/tools/package.json testdata/runners/tools/package-lock.json
	mkdir -p .tools
	cp $^ .tools
	cd .tools && npm ci --ignore-scripts --no-audit --no-fund

.tools/%/node_modules/.package-lock.json: testdata/runners/tools/%/package.json testdata/runners/tools/%/package-lock.json
	mkdir -p .tools/$*
	cp $^ .tools/$*
	cd .tools/$* && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

# The tests that face git, with its newest release and the reftable format.
test-git: export GIT_DEFAULT_REF_FORMAT := reftable
test-git: export PATH := $(TOOLS)/newest-git/bin:$(PATH)
test-git:
	.ci/install newest-git
	git --version && go test -count=1 ./internal/repo/git/... ./internal/repo/tree ./internal/repo/checkout
	go test -count=1 ./internal/dev/e2e -run '^TestScript$$/^(push|hook-.*|in-force|revert|workspace-git|wild-.*)$$'

# The linter's cache names files by absolute path, so one shared with another checkout gives that one's findings.
lint: export GOLANGCI_LINT_CACHE := $(TOOLS)/lint-cache$(CURDIR)
lint:
	.ci/install golangci-lint
	$(WITH_TOOLS) golangci-lint run
	for os in linux darwin windows; do GOOS=$$os go vet -tags runners,faults ./... || exit; done

# Peak memory while judging a 200 MB `go test -json` stream and a 100,000-case JUnit file.
bench-reports:
	go test ./providers -run '^$$' -bench 'GoTestStream|JUnit' -benchtime 1x

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 $(BINARY) "$(DESTDIR)$(PREFIX)/bin"

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
dist:
	.ci/dist '$(VERSION)' $(PLATFORMS)

$(TURBO):
	npm install --prefix .tools/turbo --no-save --no-audit --no-fund turbo@2.11.18

# Times the tool beside Turborepo and git status. Needs npm and GNU time.
.PHONY: bench
bench: build $(TURBO)
	go run ./internal/dev/bench -tool $(BINARY) -turbo $(TURBO)/*/bin/turbo $(BENCH)

# Times prove beside go test, after edits to the Go module in the folder PROJECT.
# With BENCH='-history 50', it replays the commits of any repository there, beside full runs.
.PHONY: bench-units
bench-units: build
	go run ./internal/dev/bench -tool $(BINARY) -project $(PROJECT) $(BENCH)

# Times mutation of the Go module in the folder PROJECT beside gremlins or, with BENCH='-commits 50', over its history.
GREMLINS := $(TOOLS)/bin/gremlins
.PHONY: bench-mutation
bench-mutation: build $(GREMLINS)
	go run ./internal/dev/bench -tool $(BINARY) -project $(PROJECT) -gremlins $(GREMLINS) $(BENCH)

$(GREMLINS):
	GOBIN=$(@D) go install github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0

# Long runs of the tests in docs/reliability.md. Episodes of the model run side by side, one for each processor.
STEPS ?= 100000
KILLS ?= 1000
SEED  ?= 1
SOAK   = FOUNDATION_SEED=$(SEED) go test -count=1 -timeout 0 -v ./internal/dev/e2e
.PHONY: fuzz soak soak-model soak-crash test-faults test-race
soak: soak-model soak-crash

soak-model:
	FOUNDATION_STEPS=$(STEPS) $(SOAK) -run '^TestModel$$'

# Random edits, each proven with units and without. PROJECT may name the folder of any Go module whose tests pass.
EDITS ?= 2000
.PHONY: soak-units
soak-units:
	FOUNDATION_EDITS=$(EDITS) FOUNDATION_PROJECT=$(PROJECT) $(SOAK) -tags runners -run '^TestUnitsAgreeWithFullRuns$$'

soak-crash:
	FOUNDATION_KILLS=$(KILLS) FOUNDATION_DAMAGES=25 FOUNDATION_FLOOD_MB=3000 $(SOAK) -run '^Test(Crash|Damage|FloodOfOutput)$$'

# Builds the tool with one fault at a time, and expects the model to catch each.
test-faults:
	go test -count=1 -timeout 0 -v -tags faults ./internal/dev/e2e -run '^TestModelCatchesFaults$$'

# The scripts and the races, with the race detector in the tool. It needs a C compiler, and idles for a second at each exit.
test-race:
	CGO_ENABLED=1 GOFLAGS=-race go test -count=1 -parallel 16 ./internal/dev/e2e -run '^Test(Script$$|Race)'

# Fuzzes each of this project's parsers in turn. Minimising is cut short, or it takes all the time on a large seed.
FUZZTIME ?= 30000x
fuzz:
	grep -rE --include='*_test.go' '^func Fuzz' contracts internal providers | sed -E 's|/[^/]*:func ([[:alnum:]]+).*| \1|' | \
		while read -r dir name; do go test "./$$dir" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x || exit; done
