package environment

import (
	"slices"
	"strings"
	"sync"
)

//go:generate go test -run TestReference . -update

// SigningKeyVariable is never passed on, even if envFrom or secrets names it.
const SigningKeyVariable = "CLAUDE_FOUNDATION_KEY"

// plumbing is passed on and not bound: it says where things are and how to
// reach them. What it selects is bound as a tool.
const plumbing = `PATH HOME USER LOGNAME TMPDIR TMP TEMP
	XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_RUNTIME_DIR DISPLAY WAYLAND_DISPLAY XAUTHORITY
	SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERPROFILE USERNAME HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA
	PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) NUMBER_OF_PROCESSORS PROCESSOR_ARCHITECTURE
	NO_PROXY no_proxy SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE SSH_AUTH_SOCK
	DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG DOCKER_CERT_PATH DOCKER_TLS_VERIFY
	GOPATH GOROOT GOBIN GOCACHE GOMODCACHE GOTMPDIR GOENV GOTOOLCHAIN GOSUMDB GONOSUMDB GOPRIVATE GONOPROXY GOINSECURE
	GOLANGCI_LINT_CACHE NPM_CONFIG_CACHE npm_config_cache PNPM_HOME YARN_CACHE_FOLDER PLAYWRIGHT_BROWSERS_PATH
	VIRTUAL_ENV CONDA_PREFIX PIP_CACHE_DIR PIP_CERT PIP_TRUSTED_HOST UV_CACHE_DIR
	CHROME_BIN PUPPETEER_CACHE_DIR PUPPETEER_EXECUTABLE_PATH CYPRESS_CACHE_FOLDER DENO_DIR BUN_INSTALL
	JAVA_HOME GRAALVM_HOME MAVEN_HOME M2_HOME MAVEN_USER_HOME GRADLE_HOME GRADLE_USER_HOME
	GRADLE_RO_DEP_CACHE KONAN_DATA_DIR COURSIER_CACHE
	ANDROID_HOME ANDROID_SDK_ROOT ANDROID_USER_HOME ANDROID_AVD_HOME ANDROID_NDK_HOME ANDROID_NDK_ROOT
	FLUTTER_ROOT PUB_CACHE CARGO_HOME CARGO_TARGET_DIR GEM_HOME GEM_PATH
	DOTNET_ROOT DOTNET_CLI_HOME NUGET_PACKAGES COMPOSER_HOME MIX_HOME HEX_HOME`

// addresses are plumbing that may hold a password.
const addresses = `HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy all_proxy
	GOPROXY NPM_CONFIG_REGISTRY npm_config_registry
	PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_INDEX_URL UV_DEFAULT_INDEX MVNW_REPOURL`

// managerPrefixes start the names of version managers' settings, which are plumbing.
var managerPrefixes = strings.Fields("ASDF MISE PYENV RBENV NODENV GOENV JENV VOLTA RUSTUP COREPACK")

// goResultChanging can also be set with `go env -w`.
const goResultChanging = `GOFLAGS GOOS GOARCH GOEXPERIMENT GODEBUG GOFIPS140 GOWORK GO111MODULE
	GOAMD64 GOARM GOARM64 GO386
	CGO_ENABLED CGO_CFLAGS CGO_CPPFLAGS CGO_CXXFLAGS CGO_LDFLAGS CC CXX`

// resultChanging is passed on and bound. It is bound for every provider,
// because any program may start any other.
const resultChanging = goResultChanging + ` GORACE GOMAXPROCS TZ SOURCE_DATE_EPOCH
	CFLAGS CXXFLAGS CPPFLAGS LDFLAGS PKG_CONFIG_PATH LD_LIBRARY_PATH DYLD_LIBRARY_PATH SDKROOT DEVELOPER_DIR
	NODE_OPTIONS NODE_ENV NODE_PATH
	PYTEST_ADDOPTS PYTEST_PLUGINS PYTEST_DISABLE_PLUGIN_AUTOLOAD
	PYTHONPATH PYTHONHOME PYTHONHASHSEED PYTHONOPTIMIZE PYTHONWARNINGS
	RUSTFLAGS RUSTDOCFLAGS CARGO_BUILD_TARGET RUST_TEST_THREADS
	JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS JAVA_OPTS MAVEN_OPTS MAVEN_ARGS GRADLE_OPTS CLASSPATH
	RUBYOPT RUBYLIB RAILS_ENV PERL5LIB PERL5OPT`

// searchPaths may lead into the work tree.
const searchPaths = `PATH NODE_PATH PYTHONPATH RUBYLIB PERL5LIB CLASSPATH LD_LIBRARY_PATH DYLD_LIBRARY_PATH
	PKG_CONFIG_PATH CONDA_PREFIX GEM_HOME GEM_PATH GOBIN GOWORK`

type treatment int

const (
	withheld treatment = iota
	passed
	bound
)

var treatments = sync.OnceValue(func() map[string]treatment {
	all := make(map[string]treatment, 200)
	for name := range strings.FieldsSeq(plumbing + " " + addresses) {
		all[name] = passed
	}
	for name := range strings.FieldsSeq(resultChanging) {
		all[name] = bound
	}
	return all
})

func treatmentOf(name string) treatment {
	if isManagerSetting(name) {
		return passed
	}
	return treatments()[name]
}

func isManagerSetting(name string) bool {
	manager, setting, ok := strings.Cut(name, "_")
	if !ok || !slices.Contains(managerPrefixes, manager) {
		return false
	}
	// A manager's credentials and the state of its shell hook select nothing.
	return !strings.Contains(setting, "TOKEN") && !strings.Contains(setting, "PASSWORD") && setting != "SHELL"
}

// Manifests lists the base names, or patterns of them, of the manifests,
// lockfiles, task files and toolchain pins that stay bound under narrow inputs.
func Manifests() []string {
	return append(Lockfiles(), strings.Fields(`Makefile makefile GNUmakefile justfile Justfile .justfile
		Taskfile.yml Taskfile.yaml Rakefile CMakeLists.txt tox.ini noxfile.py`)...)
}

// Lockfiles lists the names, or patterns of them, whose change makes setup run
// again. Manifests and pins are among them: not every project locks, and
// compiled packages belong to one toolchain.
func Lockfiles() []string {
	return strings.Fields(toolchainPins + ` go.mod go.sum go.work go.work.sum
		package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml pnpm-workspace.yaml bun.lock bun.lockb
		.npmrc .yarnrc.yml deno.json deno.lock
		pyproject.toml setup.py setup.cfg requirements*.txt constraints*.txt
		Pipfile Pipfile.lock poetry.lock uv.lock pdm.lock pylock.toml
		Cargo.toml Cargo.lock Gemfile Gemfile.lock *.gemspec composer.json composer.lock mix.exs mix.lock
		pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts gradle.lockfile libs.versions.toml
		gradle-wrapper.properties maven-wrapper.properties *.csproj packages.lock.json
		Package.swift Package.resolved flake.lock mise.lock`)
}

// toolchainPins tell a version manager what to select.
const toolchainPins = `.tool-versions mise.toml .mise.toml mise.local.toml .nvmrc .node-version package.json
	.python-version .ruby-version .go-version .java-version rust-toolchain rust-toolchain.toml global.json`
