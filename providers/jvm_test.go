package providers_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

// recordedBuild loads a build's command and exit code, its log, and the reports that it wrote.
func recordedBuild(t *testing.T, name string) recording {
	recorded := txtar.Parse([]byte(fixture(t, "builds/"+name+".txtar")))
	command, exit, _ := strings.Cut(strings.TrimSpace(string(recorded.Comment)), "\nexit ")
	code, err := strconv.Atoi(exit)
	require.NoError(t, err)
	outcome := printed(code, string(recorded.Files[0].Data))
	for _, report := range recorded.Files[1:] {
		outcome.Reports = append(outcome.Reports, file(report.Name, string(report.Data)))
	}
	e := contracts.Execution{Command: contracts.Command{Shell: command}, Report: providers.GradleReports}
	if strings.HasPrefix(command, "mvn") {
		e.Report = providers.MavenReports
	}
	outcome.Step.Report = e.Report
	return recording{name, e, outcome}
}

func judgeBuild(t *testing.T, name string, p provider, excused ...string) providers.Verdict {
	build := recordedBuild(t, name)
	p.Execution = build.execution
	job := jobFor(p)
	job.Excused = excused
	return play(job, build.outcome)
}

func summary(v providers.Verdict) string {
	return fmt.Sprintf("%s: %s", v.Overall().Status, v.Overall().Reason)
}

func TestBuilds(t *testing.T) {
	for name, want := range map[string]string{
		"maven-pass":        "pass: 7 tests passed",
		"maven-rerun":       "fail: RetryTest.warmsUp passed only on a retry",
		"maven-fail":        "fail: 2 tests failed",
		"maven-exit":        "inconclusive: the JVM ended in the middle of the tests, so not every test ran",
		"maven-none":        "inconclusive: no test ran",
		"gradle-pass":       "pass: 7 tests passed",
		"gradle-fail":       "fail: 2 tests failed",
		"gradle-none":       "inconclusive: no test ran",
		"gradle-up-to-date": "inconclusive: Gradle did not run :core:test (UP-TO-DATE)",
		"gradle-cached":     "inconclusive: Gradle did not run :core:test (FROM-CACHE)",
	} {
		assert.Contains(t, summary(judgeBuild(t, name, provider{})), want, name)
	}
}

func TestAWaiverCoversNoTestThatTheBuildLeftOut(t *testing.T) {
	for name, want := range map[string]string{
		"maven-goes-on": "pass: 8 tests passed; 1 flaky test set aside",
		"maven-stops":   "inconclusive: Maven skipped the module web",
		"maven-broken":  "inconclusive: Maven could not finish the module web",
		"gradle-stops":  "inconclusive: Gradle stopped at :core:test",
		"gradle-broken": "inconclusive: the task :web:compileTestJava failed",
		"gradle-exit":   "inconclusive: the JVM ended",
	} {
		assert.Contains(t, summary(judgeBuild(t, name, provider{}, "RetryTest.warmsUp")), want, name)
	}
}

func TestAWaiverCoversMavensFailureOnlyIfTestsCausedIt(t *testing.T) {
	const surefire = "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:3.2.5:test (default-test) on project core: "
	const fork = "\n[ERROR] \n[ERROR] There was an error in the forked process\n"
	for log, want := range map[string]providers.Status{
		surefire + "There are test failures.":                pass,
		surefire + "\n[ERROR] \n":                            pass,
		surefire + "There are test failures." + fork:         inconclusive,
		surefire + fork:                                      inconclusive,
		surefire + "There was a timeout in the fork":         inconclusive,
		strings.Replace(surefire, "surefire", "compiler", 1): inconclusive,
	} {
		outcome := printed(1, log)
		outcome.Reports = []providers.File{file("target/surefire-reports/TEST-A.xml",
			`<testsuite><testcase name="sound"/><testcase name="flaky"><error message="cold"/></testcase></testsuite>`)}
		job := jobFor(provider{Execution: contracts.Execution{Command: contracts.Command{Shell: "mvn test"}, Report: providers.MavenReports}})
		job.Excused = []string{"flaky"}
		assert.Equal(t, want, play(job, outcome).Overall().Status, log)
	}
}

func TestAFailedClassSetupIsNoTest(t *testing.T) {
	for _, name := range []string{"maven-fail", "gradle-fail"} {
		failures := judgeBuild(t, name, provider{}).Failures
		assert.Equal(t, providers.Failure{
			Name: "shelf.SetupTest", Message: "java.lang.IllegalStateException: no database\nat shelf.SetupTest.connect(SetupTest.java:4)",
		}, failures[0], name)
		assert.Equal(t, "java.lang.AssertionError: expected:<1> but was:<0>\nat shelf.ShelfTest.lends(ShelfTest.java:4)", failures[2].Message, name)
	}
}

func TestJavaTestsByName(t *testing.T) {
	status := func(build, pattern string) providers.Status {
		return judgeBuild(t, build, provider{Criteria: contracts.Criteria{Cases: cases{"a": {pattern}}}}).For("a", "test").Status
	}
	for _, build := range []string{"maven-pass", "gradle-pass"} {
		for _, pattern := range []string{"ShelfTest#lends", "shelf.PageTest.renders", "PageTest$WhenEmpty", "WhenEmpty.saysSo"} {
			assert.Equal(t, pass, status(build, pattern), "%s in %s", pattern, build)
		}
		assert.Equal(t, inconclusive, status(build, "PageTest"), "one of its tests is skipped")
	}
	assert.Equal(t, pass, status("maven-pass", "PageTest.pages"))
}

func TestAQuietGradleMustBeToldToRerun(t *testing.T) {
	for command, want := range map[string]providers.Status{
		"./gradlew -q test": inconclusive, "gradle --warn test": inconclusive, "gradlew.bat -q test": inconclusive,
		"./gradlew -q --rerun-tasks test": pass,
	} {
		outcome := printed(0, "")
		outcome.Reports = []providers.File{file("build/test-results/test/TEST-A.xml", `<testsuite><testcase name="a"/></testsuite>`)}
		p := provider{Execution: contracts.Execution{Report: providers.GradleReports}}
		p.Command.Shell = command
		assert.Equal(t, want, play(jobFor(p), outcome).Overall().Status, command)
	}
}
