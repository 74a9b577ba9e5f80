package report

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// count takes only a non-negative integer: nothing is coerced into one.
func count(value any) (int, bool) {
	n, is := value.(float64)
	if !is || n < 0 || n > math.MaxInt32 || n != math.Trunc(n) {
		return 0, false
	}
	return int(n), true
}

// addCount reads a script's own count of its tests.
func (r *Report) addCount(top object) {
	places := []object{top}
	for _, key := range []string{"summary", "stats", "totals", "counts", "results", "result"} {
		place, _ := top[key].(object)
		places = append(places, place)
	}
	// The total is looked for only at the top, in summary and in stats; failures, in every place.
	for _, place := range places[:3] {
		for _, key := range []string{"numTotalTests", "totalTests", "tests", "testCount", "expected"} {
			if total, is := count(place[key]); is {
				r.addTotal(key, total, places)
				return
			}
		}
	}
}

func (r *Report) addTotal(key string, total int, places []object) {
	counts := r.countsIn(places)
	t := totalsOf(counts)
	t.Passed = total
	if key != "expected" { // Playwright's word for the passes alone
		t.Passed = max(0, total-t.Failed-t.Skipped)
	}
	if passed, given := counts["passed"]; given && passed < t.Passed {
		r.incomplete("the report counts %d tests, and does not say what became of %d", total, t.Passed-passed)
		t.Passed = passed
	}
	if t.Failed == 0 && (counts["failedSuites"] > 0 || total > 0 && slices.ContainsFunc(places, saysFailed)) {
		r.unlistedFailure()
	}
	r.Kinds |= Tests
	r.Unnamed.add(t)
}

// totalsOf adds up the counts of all that did not pass.
func totalsOf(counts map[string]int) Totals {
	return Totals{
		Failed:  counts["failed"] + counts["errors"] + counts["flaky"] + counts["cancelled"] + counts["timeouts"],
		Skipped: counts["skipped"] + counts["pending"] + counts["todo"] + counts["disabled"] + counts["xfailed"],
	}
}

// countsIn gives the largest count of each meaning. Failures or skips in another form than a count are never read as none.
func (r *Report) countsIn(places []object) map[string]int {
	counts := map[string]int{}
	for _, place := range places {
		for _, key := range slices.Sorted(maps.Keys(place)) {
			meaning, value := meaningOf(key), place[key]
			n, isCount := count(value)
			list, isList := value.([]any)
			switch {
			case meaning == "":
			case isCount:
				counts[meaning] = max(counts[meaning], n)
			case meaning != "passed" && value != nil && value != false && value != "" && (!isList || len(list) > 0):
				r.incomplete("%q in the report is not a whole number", key)
			}
		}
	}
	return counts
}

var (
	countFiller = pattern(`^(?:numberof|num|total|n)?(?:tests?|cases?|specs?)?(.+?)(?:tests?|cases?|testcases|specs?)?(?:count|total)?$`)
	// failedGroups are failures that are counted in something other than tests.
	failedGroups = pattern(`^(?:(?:failed|failing|runtimeerror)(?:test)?(?:suites|files|assertions|checks)|(?:suites|files|assertions|checks)failed)$`)
)

var countMeanings = map[string]string{
	"pass": "passed", "passed": "passed", "passes": "passed", "passing": "passed", "succeeded": "passed", "successes": "passed",
	"fail": "failed", "failed": "failed", "fails": "failed", "failing": "failed", "failure": "failed", "failures": "failed",
	"unexpected": "failed", "error": "errors", "errors": "errors", "errored": "errors", "broken": "errors", "crashed": "errors",
	"flaky": "flaky", "cancelled": "cancelled", "canceled": "cancelled", "aborted": "cancelled",
	"timedout": "timeouts", "timeouts": "timeouts",
	"skip": "skipped", "skipped": "skipped", "skips": "skipped", "ignored": "skipped", "pending": "pending", "todo": "todo",
	"disabled": "disabled", "notrun": "disabled", "xfail": "xfailed", "xfailed": "xfailed", "expectedfailures": "xfailed",
}

// meaningOf says what a key counts, however it is spelt: failCount, numFailedTests and tests_failed are one.
func meaningOf(key string) string {
	letters := strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(key))
	match := countFiller().FindStringSubmatch(letters)
	switch {
	case match == nil:
		return ""
	case countMeanings[letters] != "":
		return countMeanings[letters]
	case failedGroups().MatchString(match[1]):
		return "failedSuites"
	}
	return countMeanings[match[1]]
}

// saysFailed reports whether an object, or a row of its results, gives a failure in words.
func saysFailed(o object) bool {
	for key, value := range o {
		text, _ := value.(string)
		switch strings.ToLower(key) {
		case "success", "successful", "ok", "pass", "passed":
			if value == false {
				return true
			}
		case "status", "result", "outcome", "state", "conclusion":
			if slices.Contains([]string{"failed", "errors", "cancelled", "timeouts"}, meaningOf(text)) {
				return true
			}
		case "results", "cases", "testresults", "testcases":
			if slices.ContainsFunc(rows(value), saysFailed) {
				return true
			}
		}
	}
	return false
}
