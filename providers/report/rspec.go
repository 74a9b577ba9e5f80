package report

import (
	"strings"
	"time"

	"claude-foundation/contracts"
)

// rspecReport is what `rspec --format json` writes.
type rspecReport struct {
	Messages []string       `json:"messages"`
	Examples []rspecExample `json:"examples"`
	Summary  *struct {
		Failures      int `json:"failure_count"`
		ErrorsOutside int `json:"errors_outside_of_examples_count"`
	} `json:"summary"`
}

type rspecExample struct {
	Description     string  `json:"description"`
	FullDescription string  `json:"full_description"`
	Status          string  `json:"status"`
	File            string  `json:"file_path"`
	Line            int     `json:"line_number"`
	Seconds         float64 `json:"run_time"`
	PendingMessage  string  `json:"pending_message"`
	Exception       struct {
		Message string `json:"message"`
	} `json:"exception"`
}

func isRSpec(o outline) bool {
	return o.array("/examples") && (o.has("/summary/example_count") || o.has("/examples/0/full_description"))
}

func readRSpec(r *Report, in source) error {
	document, err := decode[rspecReport](in)
	if err != nil {
		return err
	}
	failed := 0
	for _, example := range document.Examples {
		c := example.asCase()
		if c.Outcome == Failed {
			failed++
		}
		r.add(c)
	}
	switch summary := document.Summary; {
	case summary == nil:
		r.incomplete("the RSpec report has no summary")
	case summary.ErrorsOutside > 0:
		r.problem("an error outside of examples", strings.Join(document.Messages, "\n"))
	case summary.Failures > failed:
		r.unlistedFailure()
	}
	return nil
}

func (e rspecExample) asCase() Case {
	file := strings.TrimPrefix(e.File, "./")
	c := described(file, e.FullDescription, e.Description)
	c.Place = contracts.Place{Path: file, Line: e.Line}
	c.Duration = toDuration(e.Seconds, time.Second)
	switch e.Status {
	case "passed":
		c.Outcome = Passed
	case "pending":
		c.Outcome, c.Message = Skipped, e.PendingMessage
	default:
		c.Message = e.Exception.Message
	}
	return c
}
