# On Debian, each target installs the packages that it lacks, with sudo when you are not root.

export CGO_ENABLED := 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LINT_VERSION := 2.15.0
LINT := $(if $(findstring version $(LINT_VERSION) ,$(shell golangci-lint version 2>/dev/null)),golangci-lint,.cache/lint-$(LINT_VERSION)/golangci-lint)
DEMO_PACKAGES := xvfb dbus at-spi2-core openbox galculator fonts-dejavu-core
NODE_MODULES := node_modules/.package-lock.json

.PHONY: help test-apps test-gtk4 test-debian13 test-llama bench-sight build install dist check-dist bench demo deps packages test linter lint generate race matrix soak fuzz clean

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 15

build: ## Build bin/kasmstar
	go build -ldflags '-X main.version=$(VERSION)' -o bin/kasmstar ./cmd/kasmstar

PREFIX ?= /usr/local
install: build ## Copy it to PREFIX/bin
	install -D bin/kasmstar '$(DESTDIR)$(PREFIX)/bin/kasmstar'

demo: build ## Drive a calculator on a private desktop
	@.ci/install $(DEMO_PACKAGES)
	bin/kasmstar run examples/calculator.star --desktop private

deps: packages $(NODE_MODULES) ## Install what the tests need

packages:
	@.ci/install

$(NODE_MODULES): package-lock.json | packages
	npm ci --ignore-scripts --no-audit --no-fund

# The tests spend much of their time waiting, so more run at once than a small machine has cores.
test: deps ## Run the tests, on real apps and a real browser
	go test -timeout 20m -parallel 4 ./...

linter: $(filter .cache/%,$(LINT))

lint: $(NODE_MODULES) linter ## Run golangci-lint, go vet, tsc and ESLint
	$(LINT) run ./...
	go vet ./...
	.ci/check-js

.cache/lint-%/golangci-lint:
	GOBIN='$(CURDIR)/$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$*

# The bundles come first, because the other packages embed them.
generate: ## Rewrite the bundled scripts and styles, the generated docs and the golden files
	go test ./cmd/bundles -update
	go test $$(grep -rl --exclude-dir=.cache --include='*_test.go' 'flag.Bool("update"' . | xargs dirname | sort -u) -run Current -update

race: deps ## Run the tests, and the binary that they start, under the race detector
	@.ci/install gcc libc6-dev
	CGO_ENABLED=1 go build -race -o .cache/race/kasmstar ./cmd/kasmstar
	CGO_ENABLED=1 KASMSTAR_BINARY='$(CURDIR)/.cache/race/kasmstar' go test -race -timeout 90m ./...

matrix: deps ## Cross each kind of builtin with each fault, and each seeded defect with each toolkit
	go test -tags soak -count 1 -timeout 2h -v -run TestMatrix ./cmd/kasmstar/e2e

SOAK_RUNS ?= 1000
soak: deps ## Make SOAK_RUNS scenario runs with every core busy, and allow no failure
	go test -tags soak -count 1 -timeout 0 -v -run TestSoak ./cmd/kasmstar/e2e -runs $(SOAK_RUNS)

# An interrupt ends each run. With -fuzztime, Go 1.26 can report its own deadline as a failure (go.dev/issue/75804).
FUZZ_TIME ?= 20s
fuzz: ## Fuzz each parser for FUZZ_TIME
	@grep -ro --exclude-dir=.cache --include='*_test.go' '^func Fuzz\w*' . | while IFS=': ' read -r file _ name; do \
		echo "$$name"; go test "$${file%/*}" -run '^$$' -fuzz "^$$name$$" -fuzzminimizetime 1x \
			-exec 'timeout --foreground --preserve-status --signal INT $(FUZZ_TIME)' || exit; \
	done

ARCHES ?= amd64 arm64
dist: ## Build the release's archives and Debian packages in dist/
	.ci/dist '$(VERSION)' $(ARCHES)

check-dist: ## Run a scenario from what dist built, and from a clone, outside the checkout
	@.ci/install git $(DEMO_PACKAGES)
	.ci/check-dist

bench: deps ## Time kasmstar beside dogtail, xdotool and Playwright (BENCH=pattern, RUNS=n)
	@.ci/install python3-dogtail python3-pyatspi gir1.2-wnck-3.0
	npm ci --ignore-scripts --no-audit --no-fund --prefix cmd/kasmstar/e2e/testdata/bench
	go test -tags bench ./cmd/kasmstar/e2e -count 1 -timeout 2h -v -run 'TestBench$(BENCH)' -runs $(or $(RUNS),3)

test-apps: deps ## Drive larger apps, Swing, GTK 2 and Qt Quick, run on TigerVNC, and record GTK 4 and Qt
	@.ci/install libreoffice-calc libreoffice-gtk3 qt6ct tigervnc-standalone-server xfwm4
	@.ci/install libreoffice-writer plasma-integration gimp libgail-common libatk-adaptor default-jdk libatk-wrapper-java-jni
	@.ci/install gir1.2-gtk-2.0 logisim jxplorer
	@.ci/install ibus ibus-gtk3 ibus-hangul libnss-wrapper
	@.ci/install kontrast python3-pyqt5.qtquick qml-module-qtquick-controls2 qml-module-org-kde-qqc2desktopstyle qml6-module-qtquick-layouts
	go test -tags apps -count 1 -timeout 30m -v -run 'TestApps|Kasm|RecordingOther' ./cmd/kasmstar/e2e
	go test -tags apps -count 1 -timeout 30m -run 'TestContract/(gtk2|swing|qtquick|wayland-gtk4|wayland-qt5)' ./cmd/kasmstar/e2e

GTK4_VERSIONS ?= 4.14 4.22
test-gtk4: deps $(GTK4_VERSIONS:%=.cache/gtk-%/bin/python) ## Run the GTK 4 tests on newer GTK4_VERSIONS, from conda-forge (needs micromamba)
	@for version in $(GTK4_VERSIONS); do \
		echo "GTK $$version"; export KASMSTAR_GTK4_PYTHON='$(CURDIR)'/.cache/gtk-$$version/bin/python; \
		go test -count 1 -run 'TestNativeGTK4|TestNative(Input|Scrolls|Huge|Refuses|ErrorDialog)/gtk4' ./cmd/kasmstar/e2e || exit; \
		go test -tags gtk4 -count 1 -run 'TestGTK4|TestWhichBoxes/gtk4' \
			$$([ $$version = 4.22 ] || echo -skip TestGTK4AlertDialogs/Adw) ./backends/native || exit; \
	done

.cache/gtk-%/bin/python:
	@command -v micromamba >/dev/null || { echo 'make test-gtk4 needs micromamba on PATH, to install GTK $* from conda-forge' >&2; exit 1; }
	micromamba create --quiet --yes --prefix '$(CURDIR)/.cache/gtk-$*' --override-channels --channel conda-forge gtk4=$* pygobject python \
		$(if $(filter 4.22,$*),libadwaita)

test-debian13: $(NODE_MODULES) ## Run the examples and the contract suite in Debian 13, as root and as another user
	.ci/test-debian trixie .cache/debian13 $(TEST_FLAGS)

test-llama: deps ## Run the model client and the agent against llama.cpp's llama-server (on PATH, or LLAMA_SERVER=)
	go test -tags llama ./backends/model ./cmd/kasmstar/e2e -count 1 -run Llama

bench-sight: deps ## Time the image search, and count the labels that OCR reads
	go test -tags bench ./backends/vision -run '^$$' -bench . -benchtime 3x -v

# The files of a Debian root belong to root.
clean: ## Remove what the other targets made
	$(if $(wildcard .cache/*/root),$(if $(filter 0,$(shell id -u)),,sudo) rm -rf --one-file-system .cache/*/root)
	rm -rf bin dist kasmstar-out node_modules .cache
