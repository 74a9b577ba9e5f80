package ecosystem

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/suite"
	"claude-foundation/internal/repo/tree"
	"claude-foundation/providers"
)

func goTests(p project) *Candidate {
	inner := slices.DeleteFunc(p.find("go.mod"), func(name string) bool { return path.Dir(name) == p.dir })
	onlyMeasures := func(text string) bool {
		tests := strings.Contains(text, "func Test") || strings.Contains(text, "func Example")
		return !tests && strings.Contains(text, "func Benchmark")
	}
	isOwnTest := func(name string) bool {
		inInner := slices.ContainsFunc(inner, func(manifest string) bool { return suite.Within(name, path.Dir(manifest)) })
		return !inInner && !onlyMeasures(suite.Text(p.Files, name))
	}
	if !slices.ContainsFunc(p.find("*_test.go"), isOwnTest) {
		return nil
	}
	return p.tests("go-test", "go test ./...")
}

func goChecks(p project) []*Candidate {
	return []*Candidate{p.provider(contracts.StaticAnalysis, "go-vet", "go vet ./...")}
}

func cargoTests(p project) *Candidate {
	// Where the root of a workspace is a package too, cargo tests only that one.
	manifest := p.text("Cargo.toml")
	rootOnly := strings.Contains(manifest, "[workspace") && strings.Contains(manifest, "[package]")
	if rootOnly && !strings.Contains(manifest, "default-members") {
		return p.tests("cargo-test", "cargo test --workspace")
	}
	return p.tests("cargo-test", "cargo test")
}

func mavenTests(p project) *Candidate {
	// Without clean, the classes and resources of deleted files stay on the class path.
	c := p.tests("maven", p.wrapped("mvn")+" --batch-mode clean test --fail-at-end")
	c.Report = path.Join(tree.Literal(p.dir), providers.MavenReports)
	return c
}

func gradleTests(p project) *Candidate {
	// Gradle passes over tests that it finds up to date or in its cache. Cleaning them spares a full
	// rebuild, except on Android, where test only calls other tasks that cleanTest leaves up to date.
	tasks := "--no-build-cache cleanTest test"
	if len(p.find("AndroidManifest.xml")) > 0 {
		tasks = "--rerun-tasks test"
	}
	c := p.tests("gradle", p.wrapped("gradle")+" --no-daemon --continue "+tasks)
	c.Report = path.Join(tree.Literal(p.dir), providers.GradleReports)
	return c
}

// wrapped prefers the project's wrapper script, which pins the tool's version.
func (p project) wrapped(program string) string {
	if p.has(program + "w") {
		return "./" + program + "w"
	}
	return program
}

func cmakeTests(p project) *Candidate {
	enables := regexp.MustCompile(`(?i)enable_testing\s*\(|include\s*\(\s*CTest\b`)
	if !slices.ContainsFunc(p.find("CMakeLists.txt", "*.cmake"), p.matches(enables)) {
		return nil
	}
	build := "build"
	if p.has(build) {
		build = "cmake-build"
	}
	configure := []string{"cmake -B", build}
	switchedOff := regexp.MustCompile(`(?i)option\s*\(\s*(\w*(?:BUILD|ENABLE|WITH)_?TEST(?:S|ING)?)\s+"[^"]*"\s+OFF\b`)
	for _, option := range switchedOff.FindAllStringSubmatch(p.text("CMakeLists.txt"), -1) {
		configure = append(configure, "-D"+option[1]+"=ON")
	}
	command := strings.Join(configure, " ") + " && cmake --build " + build +
		" && ctest --test-dir " + build + " --output-on-failure"
	return p.tests("ctest", command).reportingTo("--output-junit ", "ctest.xml")
}

func dotnetTests(p project) *Candidate {
	testSDK := regexp.MustCompile(`Microsoft\.NET\.Test\.Sdk|MSTest|(?i:xunit|nunit)`)
	if !slices.ContainsFunc(p.find("*.csproj", "*.fsproj", "Directory.*.props"), p.matches(testSDK)) {
		return nil
	}
	argv := []string{"dotnet", "test"}
	if solutions := p.matching("*.sln", "*.slnx"); len(solutions) > 0 && len(p.matching("*.sln", "*.slnx", "*proj")) > 1 {
		argv = append(argv, solutions[0]) // dotnet does not choose among several
	}
	c := p.tests("dotnet-test", contracts.Quote(argv...))
	c.reportingTo("--logger trx --results-directory ", "trx")
	c.Report += "/*.trx"
	return c
}

// matches gives a test of a file's content.
func (p project) matches(pattern *regexp.Regexp) func(name string) bool {
	return func(name string) bool { return pattern.MatchString(suite.Text(p.Files, name)) }
}

// imports gives a test of whether a Go file imports from a module.
func (p project) imports(module string) func(name string) bool {
	return p.matches(regexp.MustCompile(`"` + regexp.QuoteMeta(module) + `["/]`))
}
