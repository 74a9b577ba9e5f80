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
	if passed, given := counts[ofPassed]; given && passed < t.Passed {
		r.incomplete("the report counts %d tests, and does not say what became of %d", total, t.Passed-passed)
		t.Passed = passed
	}
	if t.Failed == 0 && (counts[ofFailedSuites] > 0 || total > 0 && slices.ContainsFunc(places, saysFailed)) {
		r.unlistedFailure()
	}
	r.Kinds |= Tests
	r.Unnamed.add(t)
}

// totalsOf adds up the counts of all that did not pass.
func totalsOf(counts map[countKind]int) Totals {
	return Totals{
		Failed:  counts[ofFailed] + counts[ofErrors] + counts[ofFlaky] + counts[ofCancelled] + counts[ofTimeouts],
		Skipped: counts[ofSkipped] + counts[ofPending] + counts[ofTodo] + counts[ofDisabled] + counts[ofExpectedFailures],
	}
}

// countsIn gives the largest count of each kind.
// Failures or skips in another form than a count are never read as none.
func (r *Report) countsIn(places []object) map[countKind]int {
	counts := map[countKind]int{}
	for _, place := range places {
		for _, key := range slices.Sorted(maps.Keys(place)) {
			kind := kindOfCount(key)
			value := place[key]
			n, isCount := count(value)
			list, isList := value.([]any)
			switch {
			case kind == ofNothing:
			case isCount:
				counts[kind] = max(counts[kind], n)
			case kind != ofPassed && value != nil && value != false && value != "" && (!isList || len(list) > 0):
				r.incomplete("%q in the report is not a whole number", key)
			}
		}
	}
	return counts
}

var (
	countFiller = pattern(`^(?:numberof|num|total|n)?(?:tests?|cases?|specs?)?(.+?)` +
		`(?:tests?|cases?|testcases|specs?)?(?:count|total)?$`)
	// failedGroups are failures that are counted in something other than tests.
	failedGroups = pattern(`^(?:(?:failed|failing|runtimeerror)(?:test)?(?:suites|files|assertions|checks)|` +
		`(?:suites|files|assertions|checks)failed)$`)
)

// countKind is what a number in a report counts. Counts of one kind are the same tests; those of two are added up.
type countKind int

const (
	ofNothing countKind = iota
	ofAll
	ofPassed
	ofFailed
	ofErrors
	ofFlaky
	ofCancelled
	ofTimeouts
	ofSkipped
	ofPending
	ofTodo
	ofDisabled
	ofExpectedFailures
	ofFailedSuites
)

var countKinds = map[string]countKind{
	"pass": ofPassed, "passed": ofPassed, "passes": ofPassed, "passing": ofPassed,
	"succeeded": ofPassed, "successes": ofPassed,
	"fail": ofFailed, "failed": ofFailed, "fails": ofFailed, "failing": ofFailed,
	"failure": ofFailed, "failures": ofFailed, "unexpected": ofFailed,
	"error": ofErrors, "errors": ofErrors, "errored": ofErrors, "broken": ofErrors, "crashed": ofErrors,
	"flaky": ofFlaky, "cancelled": ofCancelled, "canceled": ofCancelled, "aborted": ofCancelled,
	"timedout": ofTimeouts, "timeouts": ofTimeouts,
	"skip": ofSkipped, "skipped": ofSkipped, "skips": ofSkipped, "ignored": ofSkipped,
	"pending": ofPending, "todo": ofTodo, "disabled": ofDisabled, "notrun": ofDisabled,
	"xfail": ofExpectedFailures, "xfailed": ofExpectedFailures, "expectedfailures": ofExpectedFailures,
}

// kindOfCount says what a key counts, however it is spelt: failCount, numFailedTests and tests_failed are one.
func kindOfCount(key string) countKind {
	letters := strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(key))
	match := countFiller().FindStringSubmatch(letters)
	switch {
	case match == nil:
		return ofNothing
	case countKinds[letters] != ofNothing:
		return countKinds[letters]
	case failedGroups().MatchString(match[1]):
		return ofFailedSuites
	}
	return countKinds[match[1]]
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
			if slices.Contains([]countKind{ofFailed, ofErrors, ofCancelled, ofTimeouts}, kindOfCount(text)) {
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
