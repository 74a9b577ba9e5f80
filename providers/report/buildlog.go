package report

import (
	"cmp"
	"io"
	"path"
	"slices"
	"strings"
)

var (
	mavenSkipped = pattern(`^\[INFO\] (.+?) \.* ?SKIPPED$`)
	mavenFailed  = pattern(`^\[ERROR\] Failed to execute goal .*?on project ([^\s:]+):`)
	// Surefire 3 gives no cause where the tests that failed all threw, and none failed an assertion.
	mavenTestsFailed = pattern(`maven-(?:surefire|failsafe)-plugin:.* on project [^\s:]+:(?: There are test failures.*)?$`)
	// These follow such a line, even one that speaks of test failures.
	mavenForkFailed = pattern(`^(?:\[ERROR\] )?(?:The forked VM terminated|` +
		`There was an error in the forked process|Error occurred in starting fork)`)
	gradleTask = pattern(`^> Task (\S*:(\S+))(?: (UP-TO-DATE|FROM-CACHE|NO-SOURCE|FAILED|SKIPPED))?$`)
)

// Build is what the log of Maven or Gradle says of the tests that its reports leave out.
type Build struct {
	// Replayed is a Gradle test task that did not run, with Gradle's word for why.
	Replayed string `json:"replayed,omitzero"`
	// Stopped says what went wrong besides a test, and so kept others from running.
	Stopped string `json:"stopped,omitzero"`
	// TestsFailed is a Gradle test task that failed. Gradle stops there, unless told to continue.
	TestsFailed string `json:"testsFailed,omitzero"`
	// Empty is true if some module had no test to run.
	Empty bool `json:"empty,omitzero"`
	// NamesTests is true if the log has a line for a Gradle test task, as a quiet one has not.
	NamesTests bool `json:"namesTests,omitzero"`

	inSummary bool
}

// ReadBuild reads a build's log. Reports are the names of the files that this build or
// an earlier one wrote, whose folders tell which of Gradle's tasks are tests.
func ReadBuild(open Opener, reports []string) (b Build, err error) {
	testTasks := []string{"test"}
	for _, name := range reports {
		if task := path.Base(path.Dir(name)); !slices.Contains(testTasks, task) {
			testTasks = append(testTasks, task)
		}
	}
	err = withText(open, func(text io.Reader) error {
		return plainLines(text, func(line string) error {
			b.maven(line)
			b.gradle(line, testTasks)
			return nil
		})
	})
	return b, err
}

func (b *Build) stop(why string) { b.Stopped = cmp.Or(b.Stopped, why) }

func (b *Build) maven(line string) {
	b.Empty = b.Empty || line == "[INFO] No tests to run."
	b.inSummary = b.inSummary || strings.HasPrefix(line, "[INFO] Reactor Summary")
	if match := mavenSkipped().FindStringSubmatch(line); match != nil && b.inSummary {
		b.stop("Maven skipped the module " + match[1])
	} else if match := mavenFailed().FindStringSubmatch(line); match != nil && !mavenTestsFailed().MatchString(line) {
		b.stop("Maven could not finish the module " + match[1])
	} else if mavenForkFailed().MatchString(line) {
		b.stop("the JVM ended in the middle of the tests")
	}
}

func (b *Build) gradle(line string, testTasks []string) {
	match := gradleTask().FindStringSubmatch(line)
	if match == nil {
		if strings.HasPrefix(strings.TrimSpace(line), "> Process 'Gradle Test Executor") {
			b.stop("the JVM ended in the middle of the tests")
		}
		return
	}
	task, isTest, state := match[1], slices.Contains(testTasks, match[2]), match[3]
	b.NamesTests = b.NamesTests || isTest
	switch {
	case state == "" || state == "SKIPPED":
	case isTest && state == "FAILED":
		b.TestsFailed = cmp.Or(b.TestsFailed, task)
	case isTest && state == "NO-SOURCE":
		b.Empty = true
	case isTest && !strings.HasPrefix(task, ":buildSrc:"):
		b.Replayed = cmp.Or(b.Replayed, task+" ("+state+")")
	case state == "FAILED":
		b.stop("the task " + task + " failed")
	}
}
