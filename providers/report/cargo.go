package report

import (
	"slices"
	"strconv"
	"strings"
)

var (
	cargoRunning = pattern(`^running (\d{1,9}) tests?$`)
	cargoTest    = pattern(`^test (.+?)(?: - should panic| - compile fail| - compile)? \.\.\.(?: (.*))?$`)
	cargoResult  = pattern(`^test result: \w+\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ignored; (\d{1,9}) measured`)
)

// NoCargoBinary is why output is incomplete in which Rust's test harness never started.
const NoCargoBinary = "the output shows no test binary running"

// cargoBinary is the output of one test binary, from "running N tests" to its result line.
type cargoBinary struct {
	planned int
	cases   []Case
	// unfinished is a test whose own output came between its name and its result.
	unfinished string
	// messages has what is printed under the heading of each failed test.
	messages map[string]string
	heading  string
	// failures are the names in the list that ends the output. With --quiet, no other line has them.
	failures   []string
	inFailures bool
}

func readCargo(r *Report, in source) error {
	var binary *cargoBinary
	var compilerErrors string
	binaries := 0
	err := plainLines(in, func(line string) error {
		if match := cargoRunning().FindStringSubmatch(line); match != nil {
			binary.abandon(r)
			binary = &cargoBinary{messages: map[string]string{}}
			binary.planned, _ = strconv.Atoi(match[1])
			binaries++
			return nil
		}
		switch match := cargoResult().FindStringSubmatch(line); {
		case strings.HasPrefix(line, "error: could not compile") && binary == nil:
			r.problem(line, compilerErrors)
		case binary == nil:
			if compilerErrors != "" || strings.HasPrefix(line, "error") {
				compilerErrors = extend(compilerErrors, line)
			}
		case match != nil:
			binary.conclude(r, match[1:])
			binary = nil
		case len(binary.cases) >= MaxHeld:
			return errTooMany
		default:
			binary.line(line)
		}
		return nil
	})
	binary.abandon(r)
	if binaries == 0 {
		r.incomplete(NoCargoBinary)
	}
	return err
}

func (b *cargoBinary) line(line string) {
	if name, is := strings.CutPrefix(line, "---- "); is {
		b.heading = strings.TrimSuffix(name, " stdout ----")
		return
	}
	if name, listed := strings.CutPrefix(line, "    "); listed && b.inFailures {
		b.failures = append(b.failures, name)
		return
	}
	b.inFailures = line == "failures:"
	if line == "failures:" || line == "stack backtrace:" || strings.HasPrefix(line, "note: run with") {
		b.heading = ""
	}
	if b.heading != "" {
		b.messages[b.heading] = extend(b.messages[b.heading], line)
		return
	}
	name, result := b.unfinished, line
	if match := cargoTest().FindStringSubmatch(line); match != nil {
		name, result = match[1], match[2]
	}
	c := Case{Path: strings.Split(name, "::"), Name: name}
	switch reason, ignored := strings.CutPrefix(result, "ignored"); {
	case name == "":
		return
	case result == "ok":
		c.Outcome = Passed
	case ignored:
		c.Outcome, c.Message = Skipped, strings.TrimPrefix(reason, ", ")
	case result != "FAILED":
		b.unfinished = name
		return
	}
	b.cases = append(b.cases, c)
	b.unfinished = ""
}

// flush adds the named tests, and counts them.
func (b *cargoBinary) flush(r *Report) (named Totals) {
	for _, c := range b.cases {
		switch c.Outcome {
		case Passed:
			named.Passed++
		case Skipped:
			named.Skipped++
		default:
			named.Failed++
			c.Message = b.messages[c.Name]
			c.Place = placeIn(c.Message)
		}
		r.add(c)
	}
	return named
}

// conclude takes from the result line the tests that had no line of their own, as with --quiet.
func (b *cargoBinary) conclude(r *Report, totals []string) {
	var n [4]int
	for i, total := range totals {
		n[i], _ = strconv.Atoi(total)
	}
	passed, failed, ignored, measured := n[0], n[1], n[2], n[3]
	if len(b.failures) == failed && !slices.ContainsFunc(b.cases, func(c Case) bool { return c.Outcome == Failed }) {
		for _, name := range b.failures {
			b.cases = append(b.cases, Case{Path: strings.Split(name, "::"), Name: name})
		}
	}
	named := b.flush(r)
	rest := Totals{passed - named.Passed, failed - named.Failed, ignored - named.Skipped}
	if min(rest.Passed, rest.Failed, rest.Skipped) < 0 || passed+failed+ignored+measured != b.planned {
		r.incomplete("a test binary's result line does not match its %d tests", b.planned)
	}
	r.Unnamed.add(Totals{max(rest.Passed, 0), max(rest.Failed, 0), max(rest.Skipped, 0)})
}

// abandon ends a binary that printed no result line: it died in a test.
func (b *cargoBinary) abandon(r *Report) {
	if b == nil {
		return
	}
	b.flush(r)
	r.incomplete("a test binary stopped after %d of %d tests", len(b.cases), b.planned)
	if len(b.cases) < b.planned {
		r.Unnamed.Failed++
	}
}
