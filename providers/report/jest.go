package report

import (
	"strings"
	"time"
)

// jestReport is what Jest's --json and Vitest's json reporter write.
type jestReport struct {
	Success         *bool `json:"success"`
	NumFailedTests  int   `json:"numFailedTests"`
	NumPendingTests *int  `json:"numPendingTests"`
	WasInterrupted  bool  `json:"wasInterrupted"`
	TestResults     []struct {
		Name             string     `json:"name"`
		Status           string     `json:"status"`
		Message          string     `json:"message"`
		AssertionResults []jestTest `json:"assertionResults"`
	} `json:"testResults"`
}

type jestTest struct {
	AncestorTitles  []string `json:"ancestorTitles"`
	Title           string   `json:"title"`
	FullName        string   `json:"fullName"`
	Status          string   `json:"status"`
	Failing         bool     `json:"failing"`
	Invocations     int      `json:"invocations"`
	FailureMessages []string `json:"failureMessages"`
	RetryReasons    []any    `json:"retryReasons"`
	Milliseconds    float64  `json:"duration"`
	Location        struct {
		Line int `json:"line"`
	} `json:"location"`
}

func isJest(o outline) bool {
	return o.array("/testResults") && (o.has("/numTotalTestSuites") || o.array("/testResults/0/assertionResults"))
}

func readJest(r *Report, in source) error {
	document, err := decode[jestReport](in)
	if err != nil {
		return err
	}
	var explained, listed bool
	pending := 0
	for _, file := range document.TestResults {
		failed := false
		for _, test := range file.AssertionResults {
			c := test.asCase(file.Name)
			failed = failed || c.Outcome == Failed
			listed = true
			if test.Status == "pending" {
				pending++
			}
			r.add(c)
		}
		if file.Status == "failed" && (!failed || strings.Contains(file.Message, "Test suite failed to run")) {
			r.problem(file.Name, file.Message)
		}
		explained = explained || failed || file.Status == "failed"
	}
	if !explained && (document.NumFailedTests > 0 || listed && document.Success != nil && !*document.Success) {
		r.unlistedFailure()
	}
	// Vitest's word for a test that it never came to is "pending", and its totals leave such a test out.
	if explained && document.NumPendingTests != nil && pending > *document.NumPendingTests {
		r.incomplete("the run stopped at a failure")
	}
	if document.WasInterrupted {
		r.incomplete("the run was interrupted")
	}
	return nil
}

func (t jestTest) asCase(file string) Case {
	if t.Title == "" {
		t.AncestorTitles, t.Title = nil, t.FullName
	}
	c := titled(file, append(t.AncestorTitles, t.Title)...)
	c.Message = strings.Join(t.FailureMessages, "\n")
	c.Place = placeOf(file, t.Location.Line, c.Message)
	c.Duration = toDuration(t.Milliseconds, time.Millisecond)
	switch t.Status {
	case "passed":
		c.Outcome = Passed
		if t.Invocations > 1 || len(t.FailureMessages)+len(t.RetryReasons) > 0 {
			c.Outcome = Flaky
		} else if t.Failing {
			c.Outcome, c.Message = Skipped, expectedFailure
		}
	case "todo":
		c.Outcome, c.Message = Skipped, t.Status
	case "pending", "skipped", "disabled":
		c.Outcome = Skipped
	}
	return c
}
