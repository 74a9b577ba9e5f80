package report

import (
	"cmp"
	"slices"
	"time"
)

type mochaReport struct {
	Stats struct {
		Failures int `json:"failures"`
	} `json:"stats"`
	// Tests has them in the order in which they ran.
	Tests    []mochaName `json:"tests"`
	Passes   []mochaTest `json:"passes"`
	Pending  []mochaTest `json:"pending"`
	Failures []mochaTest `json:"failures"`
}

type mochaName struct {
	FullTitle string `json:"fullTitle"`
	File      string `json:"file"`
}

type mochaTest struct {
	mochaName
	Title        string   `json:"title"`
	Duration     *float64 `json:"duration"`
	CurrentRetry int      `json:"currentRetry"`
	Err          struct {
		Message string `json:"message"`
		Stack   string `json:"stack"`
	} `json:"err"`
}

const mochaHookTitle = `(?:"(?:before|after) (?:all|each)" hook|Uncaught error outside test suite)`

var mochaHook = pattern(`^` + mochaHookTitle)

func isMocha(o outline) bool { return o.has("/stats") && o.array("/tests") && o.array("/passes") }

func readMocha(r *Report, in source) error {
	document, err := decode[mochaReport](in)
	if err != nil {
		return err
	}
	var cases []Case
	for _, test := range document.Passes {
		switch {
		case test.Duration == nil:
			cases = append(cases, test.asCase(Skipped, listedOnly))
		case test.CurrentRetry > 0:
			cases = append(cases, test.asCase(Flaky, ""))
		default:
			cases = append(cases, test.asCase(Passed, ""))
		}
	}
	for _, test := range document.Pending {
		cases = append(cases, test.asCase(Skipped, ""))
	}
	for _, test := range document.Failures {
		if mochaHook().MatchString(test.Title) {
			r.problem(test.FullTitle, test.Err.Message)
		} else {
			cases = append(cases, test.asCase(Failed, test.Err.Message))
		}
	}
	position := map[mochaName]int{}
	for i, name := range document.Tests {
		position[name] = i
	}
	slices.SortStableFunc(cases, func(a, b Case) int {
		return cmp.Compare(position[mochaName{a.Name, a.Scope}], position[mochaName{b.Name, b.Scope}])
	})
	for _, c := range cases {
		r.add(c)
	}
	if document.Stats.Failures > len(document.Failures) {
		r.unlistedFailure()
	}
	return nil
}

func (t mochaTest) asCase(outcome Outcome, message string) Case {
	c := described(t.File, t.FullTitle, t.Title)
	c.Place = placeOf(t.File, 0, t.Err.Stack)
	if t.Duration != nil {
		c.Duration = toDuration(*t.Duration, time.Millisecond)
	}
	c.Outcome, c.Message = outcome, message
	return c
}
