package providers

import (
	"slices"
	"strings"

	"claude-foundation/providers/report"
)

// Where Maven and Gradle write their reports, in every module.
const (
	MavenReports  = "**/target/{surefire,failsafe}-reports/TEST-*.xml"
	GradleReports = "**/build/test-results/**/TEST-*.xml"
)

// readBuildLog looks for what the reports of Maven and Gradle cannot show: the
// modules that have none, and those whose report was restored from a cache.
func (o *Observation) readBuildLog(outcome Outcome) {
	folders := []string{"surefire", "failsafe", "test-results"}
	// A task that is up to date writes nothing, so only its earlier report shows that it is a test.
	names := append([]string{o.ReportPath}, outcome.Earlier...)
	for _, file := range outcome.Reports {
		names = append(names, file.Name)
	}
	isOfBuild := func(name string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return strings.Contains(name, folder) })
	}
	if outcome.Log.Open == nil || !slices.ContainsFunc(names, isOfBuild) {
		return
	}
	build, err := report.ReadBuild(outcome.Log.Open, names)
	o.Build = &build
	o.noteLogError(err)
}

// shortBuild is the result of a build that left some of its tests unrun.
func (r *run) shortBuild() (Result, bool) {
	if r.Build == nil {
		return Result{}, false
	}
	words := roughWords(r.Provider.Command)
	given := func(options ...string) bool { return hasAny(words, options...) }
	// An option shows that one build among several is quiet. Only the log shows it if a settings file asks for it.
	quietByOption := slices.ContainsFunc(callsOf(r.Provider.Command), func(call []string) bool {
		return callsGradle(call) && hasAny(call, "-q", "--quiet", "-w", "--warn")
	})
	quietInLog := callsGradle(words) && r.Exit == 0 && !r.Build.NamesTests && !r.Unwritten
	afresh := given("--rerun-tasks", "--rerun") || given("--no-build-cache") && given("clean", "cleanTest")
	const rerun = "add --rerun-tasks to the command"
	switch b := r.Build; {
	case b.Replayed != "" && !given("--rerun-tasks"): // with it, only a task that has no work of its own is up to date
		return Blocked(Inconclusive, label("Gradle did not run "+b.Replayed), rerun), true
	case (quietByOption || quietInLog) && !afresh:
		return Blocked(Inconclusive, "a quiet Gradle does not say whether it ran the tests", rerun), true
	case b.Stopped != "":
		return Blocked(Inconclusive, label(b.Stopped+", so not every test ran"), ""), true
	case b.TestsFailed != "" && !given("--continue"):
		reason := label("Gradle stopped at " + b.TestsFailed + ", so later tests may not have run")
		return Blocked(Inconclusive, reason, "add --continue to the command"), true
	case b.Empty && r.Unwritten:
		return Blocked(Inconclusive, "no test ran, or none wrote "+r.ReportPath, "add a test, or correct report"), true
	}
	return Result{}, false
}

func callsGradle(words []string) bool {
	return hasAny(words, "gradle", "gradlew", "gradle.bat", "gradlew.bat")
}

func hasAny(words []string, wanted ...string) bool {
	return slices.ContainsFunc(wanted, func(word string) bool { return slices.Contains(words, word) })
}
