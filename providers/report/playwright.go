package report

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"time"
)

type playwrightReport struct {
	Suites []playwrightSuite `json:"suites"`
	Errors []playwrightError `json:"errors"`
	Stats  struct {
		Unexpected int `json:"unexpected"`
	} `json:"stats"`
}

type playwrightError struct {
	Message string `json:"message"`
}

type playwrightSuite struct {
	Title       string            `json:"title"`
	Annotations []Tag             `json:"annotations"`
	Suites      []playwrightSuite `json:"suites"`
	Specs       []struct {
		Title       string           `json:"title"`
		Annotations []Tag            `json:"annotations"`
		File        string           `json:"file"`
		Line        int              `json:"line"`
		Tests       []playwrightTest `json:"tests"`
	} `json:"specs"`
}

type playwrightTest struct {
	Annotations    []Tag               `json:"annotations"`
	ExpectedStatus string              `json:"expectedStatus"`
	Status         string              `json:"status"`
	Results        []playwrightAttempt `json:"results"`
}

type playwrightAttempt struct {
	Status       string          `json:"status"`
	Milliseconds float64         `json:"duration"`
	Error        playwrightError `json:"error"`
	Attachments  []struct {
		Path string `json:"path"`
		Body string `json:"body"`
	} `json:"attachments"`
}

func isPlaywright(o outline) bool {
	return o.array("/suites") &&
		(o.array("/errors") && o.has("/stats/expected") || o.has("/config/rootDir") || o.array("/suites/0/specs"))
}

func readPlaywright(r *Report, in source) error {
	document, err := decode[playwrightReport](in)
	if err != nil {
		return err
	}
	for _, failure := range document.Errors {
		if len(document.Errors) == 1 && strings.HasPrefix(failure.Message, "Error: No tests found") {
			r.NoTestsExit = 1
		} else {
			r.problem("Playwright", failure.Message)
		}
	}
	failed := 0
	for _, file := range document.Suites {
		failed += file.walk(r, file.Title, nil, nil)
	}
	if document.Stats.Unexpected > failed {
		r.unlistedFailure()
	}
	return nil
}

func (s playwrightSuite) walk(r *Report, file string, path []string, inherited []Tag) (failed int) {
	inherited = slices.Concat(inherited, s.Annotations)
	for _, spec := range s.Specs {
		for _, test := range spec.Tests {
			c := titled(file, append(slices.Clip(path), spec.Title)...)
			c.Tags = slices.Concat(inherited, spec.Annotations, test.Annotations)
			c.Outcome, c.Message = test.result()
			if c.Outcome == Failed {
				failed++
			}
			c.Place = placeOf(cmp.Or(spec.File, file), spec.Line, "")
			for _, attempt := range test.Results {
				c.Duration = toDuration(attempt.Milliseconds, time.Millisecond)
				attempt.collect(r)
			}
			// In serial mode, the tests after a failure are skipped though nothing asks for that.
			if failed > 0 && c.Outcome == Skipped && test.ExpectedStatus == "passed" {
				r.incomplete("%s did not run after a failure", c.Name)
			}
			r.add(c)
		}
	}
	for _, suite := range s.Suites {
		failed += suite.walk(r, file, append(slices.Clip(path), suite.Title), inherited)
	}
	return failed
}

func (t playwrightTest) result() (Outcome, string) {
	if len(t.Results) == 0 {
		return Skipped, listedOnly
	}
	first, last := t.Results[0], t.Results[len(t.Results)-1]
	switch {
	case t.Status == "unexpected":
		return Failed, cmp.Or(last.Error.Message, "ended as "+last.Status+", not "+t.ExpectedStatus)
	case t.Status == "flaky":
		return Flaky, first.Error.Message
	case last.Status == "failed" && t.ExpectedStatus == "failed":
		return Skipped, expectedFailure
	case last.Status == "interrupted":
		return Skipped, last.Status
	case last.Status == "skipped":
		for _, tag := range t.Annotations {
			if tag.Type == "skip" || tag.Type == "fixme" {
				return Skipped, tag.Description
			}
		}
		return Skipped, ""
	case last.Status != "passed":
		return Failed, cmp.Or(last.Error.Message, last.Status)
	case first.Status != "passed" && first.Status != "skipped":
		return Flaky, first.Error.Message
	}
	return Passed, ""
}

// collect notes the attached files, and reads axe results that were attached as a body.
func (a playwrightAttempt) collect(r *Report) {
	if a.Status == "interrupted" {
		r.incomplete("the run was interrupted")
	}
	for _, attachment := range a.Attachments {
		if attachment.Path != "" {
			r.Attachments = append(r.Attachments, attachment.Path)
		}
		body, _ := base64.StdEncoding.DecodeString(attachment.Body)
		if shape, err := outlineOf(bytes.NewReader(body)); err == nil && isAxe(shape) {
			r.Kinds |= Axe
			if err := readAxe(r, source{Reader: bytes.NewReader(body)}); err != nil {
				r.incomplete("an attached axe result %v", err)
			}
		}
	}
}
