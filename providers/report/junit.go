package report

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"claude-foundation/contracts"
)

var junitRoot = pattern(xmlProlog + `<(?:\w+:)?testsuites?[\s/>]`)

func isJUnit(head string) bool { return junitRoot().MatchString(head) }

// junitCase is a testcase element, before its dialect is known.
type junitCase struct {
	suite                *junitSuite
	class, name, message string
	outcome              Outcome
	place                contracts.Place
	duration             time.Duration
}

type junitSuite struct {
	parent *junitSuite
	name   string
	golang bool
	// total is the header's count of tests, or -1, and listed the count of its own cases.
	total, listed int
}

// junitDocument is what the dialects need of a file.
type junitDocument struct {
	cases                    []junitCase
	pytest, jest, googleTest bool
	// nodePasses is the total in the comment that ends a report of Node's.
	nodePasses *int
	// claimsFailure and listsFailure compare the headers with the elements.
	claimsFailure, listsFailure bool
}

// junitParser follows the elements of one document.
type junitParser struct {
	junitDocument
	report   *Report
	depth    int
	roots    int
	suite    *junitSuite
	current  *junitCase
	inReason bool
}

func readJUnit(r *Report, in source) error {
	p := junitParser{report: r}
	err := p.parse(xmlDecoder(in))
	p.flush(r)
	return err
}

func (p *junitParser) parse(decoder *xml.Decoder) error {
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && p.roots > 0 {
			return nil
		}
		if err != nil {
			return xmlError(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			p.depth++
			if p.depth > MaxDepth {
				return errTooDeep
			}
			if len(p.cases) >= MaxHeld {
				return errTooMany
			}
			p.open(token)
		case xml.EndElement:
			p.depth--
			p.close(token.Name.Local)
		case xml.CharData:
			p.text(token)
		case xml.Comment:
			if total, is := strings.CutPrefix(strings.TrimSpace(string(token)), "pass "); is {
				if passes, err := strconv.Atoi(total); err == nil {
					p.nodePasses = &passes
				}
			}
		}
	}
}

func (p *junitParser) open(e xml.StartElement) {
	name := attribute(e, "name")
	switch tag := e.Name.Local; tag {
	case "testsuites", "testsuite":
		p.roots++
		p.pytest = p.pytest || name == "pytest" || name == "pytest tests"
		p.googleTest = p.googleTest || tag == "testsuites" && name == googleTestRoot
		p.jest = p.jest || name == "jest tests"
		for _, total := range []string{attribute(e, "failures"), attribute(e, "errors")} {
			p.claimsFailure = p.claimsFailure || strings.Trim(total, "0") != ""
		}
		if tag == "testsuite" {
			total, err := strconv.Atoi(attribute(e, "tests"))
			if err != nil {
				total = -1
			}
			p.suite = &junitSuite{parent: p.suite, name: name, total: total}
		}
	case "property":
		if name == "go.version" && p.suite != nil {
			p.suite.golang = true
		}
	case "testcase":
		p.close(tag)
		p.current = p.caseAt(e)
		if p.suite != nil {
			p.suite.listed++
		}
	case "failure", "error":
		p.listsFailure = true
		p.mark(Failed, e)
	case "flakyFailure", "flakyError", "rerunFailure", "rerunError":
		p.mark(Flaky, e)
	case "skipped":
		p.mark(Skipped, e)
	}
}

func (p *junitParser) caseAt(e xml.StartElement) *junitCase {
	line, _ := strconv.Atoi(attribute(e, "line"))
	if p.pytest && attribute(e, "line") != "" {
		line++ // pytest counts from 0
	}
	c := &junitCase{
		suite:    p.suite,
		class:    attribute(e, "classname"),
		name:     attribute(e, "name"),
		outcome:  min(junitStatus(attribute(e, "status")), junitStatus(attribute(e, "result"))),
		place:    contracts.Place{Path: attribute(e, "file"), Line: line},
		duration: parseDuration(attribute(e, "time"), time.Second),
	}
	if p.googleTest && attribute(e, "status")+attribute(e, "time") == "" { // --gtest_list_tests
		c.outcome, c.message = Skipped, listedOnly
	}
	return c
}

// junitStatus reads the attributes by which GoogleTest, CTest and Ginkgo mark a case.
func junitStatus(status string) Outcome {
	switch strings.ToLower(status) {
	case "notrun", "suppressed", "disabled", "skipped", "pending":
		return Skipped
	case "fail", "failed", "failure", "error":
		return Failed
	}
	return Passed
}

func (p *junitParser) mark(outcome Outcome, e xml.StartElement) {
	c := p.current
	message := attribute(e, "message")
	switch {
	case c == nil:
		if outcome == Failed {
			p.report.problem("a test suite failed", message)
		}
	case c.outcome == Skipped && c.message == "todo":
		// Node writes the failure of a todo test after its skipped element.
	case outcome == Skipped && attribute(e, "type") == "todo":
		c.outcome, c.message = Skipped, "todo"
	case outcome < c.outcome || outcome == c.outcome && c.message == "":
		if message == "Failed" || message == "true" {
			message = ""
		}
		c.outcome, c.message = outcome, Cut(message, maxMessage)
		p.inReason = true
	}
}

func (p *junitParser) text(data []byte) {
	if p.inReason && p.current != nil && (p.current.outcome != Skipped || p.current.message == "") {
		body := strings.TrimSpace(string(wholeFrames(data)))
		if summary := p.current.message; !strings.Contains(body, summary) {
			body = summary + "\n" + body
		}
		p.current.message = cmp.Or(Cut(body, maxMessage), p.current.message)
	}
}

func (p *junitParser) close(tag string) {
	p.inReason = false
	switch {
	case tag == "testcase" && p.current != nil:
		if len(p.cases) > 0 && p.cases[len(p.cases)-1].class == p.current.class {
			p.current.class = p.cases[len(p.cases)-1].class // one copy for the whole class
		}
		if c := p.current; c.outcome < Skipped && c.place.Path == "" {
			c.place = placeIn(c.message)
		}
		p.cases = append(p.cases, *p.current)
		p.current = nil
	case tag == "testsuite" && p.suite != nil:
		p.suite = p.suite.parent
	}
}
