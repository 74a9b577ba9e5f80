package report

import (
	"time"

	"claude-foundation/contracts"
)

// googleTestRoot is the name that GoogleTest gives the root of its XML and JSON.
const googleTestRoot = "AllTests"

// googleTestReport is what --gtest_output=json writes. Its totals count skipped and listed tests as passes.
type googleTestReport struct {
	Failures int `json:"failures"`
	Suites   []struct {
		Name  string `json:"name"`
		Tests []struct {
			Name     string `json:"name"`
			File     string `json:"file"`
			Line     int    `json:"line"`
			Status   string `json:"status"`
			Result   string `json:"result"`
			Time     string `json:"time"`
			Failures []struct {
				Text string `json:"failure"`
			} `json:"failures"`
		} `json:"testsuite"`
	} `json:"testsuites"`
}

func isGoogleTest(o outline) bool { return o.array("/testsuites/0/testsuite") }

func readGoogleTest(r *Report, in source) error {
	document, err := decode[googleTestReport](in)
	if err != nil {
		return err
	}
	failed := 0
	for _, suite := range document.Suites {
		for _, test := range suite.Tests {
			c := Case{Path: []string{suite.Name, test.Name}, Name: suite.Name + "." + test.Name, Outcome: Passed}
			c.Place = contracts.Place{Path: test.File, Line: test.Line}
			c.Duration, _ = time.ParseDuration(test.Time)
			switch {
			case len(test.Failures) > 0:
				c.Outcome, c.Message = Failed, test.Failures[0].Text
				failed++
			case test.Status == "":
				c.Outcome, c.Message = Skipped, listedOnly
			case test.Status != "RUN" || test.Result == "SKIPPED":
				c.Outcome = Skipped
			}
			r.add(c)
		}
	}
	if document.Failures > failed {
		r.unlistedFailure()
	}
	return nil
}
