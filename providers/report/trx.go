package report

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"
	"time"

	"claude-foundation/contracts"
)

var (
	trxRoot  = pattern(xmlProlog + `<TestRun[\s/>]`)
	trxFrame = pattern(` in (.+):line (\d{1,9})`)
)

func isTRX(head string) bool { return trxRoot().MatchString(head) }

// trxRun is what `dotnet test --logger trx` writes.
type trxRun struct {
	XMLName     xml.Name   `xml:"TestRun"`
	Results     trxResults `xml:"Results"`
	Definitions []struct {
		ID     string `xml:"id,attr"`
		Method struct {
			Class string `xml:"className,attr"`
		} `xml:"TestMethod"`
	} `xml:"TestDefinitions>UnitTest"`
	Summary struct {
		Outcome  string `xml:"outcome,attr"`
		Counters struct {
			Total int `xml:"total,attr"`
		} `xml:"Counters"`
		Notices []struct {
			Outcome string `xml:"outcome,attr"`
			Text    string `xml:"Text"`
		} `xml:"RunInfos>RunInfo"`
	} `xml:"ResultSummary"`
}

// trxResults holds elements of several names, one for each kind of test.
type trxResults struct {
	All []trxResult `xml:",any"`
}

type trxResult struct {
	ID       string `xml:"testId,attr"`
	Name     string `xml:"testName,attr"`
	Outcome  string `xml:"outcome,attr"`
	Duration string `xml:"duration,attr"`
	Message  string `xml:"Output>ErrorInfo>Message"`
	Stack    string `xml:"Output>ErrorInfo>StackTrace"`
	// Rows are the results of a data-driven or ordered test.
	Rows trxResults `xml:"InnerResults"`
}

func readTRX(r *Report, in source) error {
	var run trxRun
	if err := xmlDecoder(in).Decode(&run); err != nil {
		return xmlError(err)
	}
	classes := map[string]string{}
	for _, definition := range run.Definitions {
		classes[definition.ID], _, _ = strings.Cut(definition.Method.Class, ",") // the assembly may follow
	}
	listed, failed := run.Results.add(r, classes)

	summary := run.Summary
	errorText := ""
	for _, notice := range summary.Notices {
		if notice.Outcome == "Error" {
			errorText = extend(errorText, notice.Text)
		}
	}
	endedWell := slices.Contains([]string{"Completed", "Passed", "Warning"}, summary.Outcome)
	switch {
	case summary.Outcome == "":
		r.incomplete("the TRX report has no summary")
	case strings.Contains(errorText, "test run was aborted"):
		r.problem("the test run was aborted", errorText)
	case !endedWell && (summary.Outcome != "Failed" || !failed):
		r.problem("the test run ended as "+summary.Outcome, errorText)
	case listed < summary.Counters.Total:
		r.incomplete("the TRX report counts %d tests, and lists %d", summary.Counters.Total, listed)
	}
	return nil
}

// add gives the leaves, and any parent that failed by itself. It counts parents too, as the summary does.
func (results trxResults) add(r *Report, classes map[string]string) (listed int, failed bool) {
	for _, result := range results.All {
		rows, rowFailed := result.Rows.add(r, classes)
		c := result.asCase(classes[result.ID])
		c.Uncounted = rows > 0
		switch {
		case strings.HasPrefix(result.Name, "[Test ") && c.Outcome == Failed: // xUnit's name for a failed cleanup
			r.problem(result.Name, result.Message)
		case rows == 0 || c.Outcome == Failed && !rowFailed:
			r.add(c)
		}
		listed += 1 + rows
		failed = failed || rowFailed || c.Outcome == Failed
	}
	return listed, failed
}

// asCase names a result by its class. xUnit repeats the class in the name; MSTest and NUnit do not.
func (t trxResult) asCase(class string) Case {
	if class == "" {
		method, _, _ := strings.Cut(t.Name, "(")
		class = method[:max(strings.LastIndexByte(method, '.'), 0)]
	}
	entry := junitCase{
		class:   strings.ReplaceAll(class, "+", "$"), // a nested class, as Java spells it
		name:    strings.TrimPrefix(t.Name, class+"."),
		message: t.Message,
	}
	switch t.Outcome {
	case "Passed", "Warning":
		entry.outcome = Passed
	case "NotExecuted", "Inconclusive", "Pending":
		entry.outcome = Skipped
	default:
		entry.message = cmp.Or(t.Message, "ended as "+t.Outcome)
	}
	if frame := trxFrame().FindStringSubmatch(t.Stack); frame != nil {
		line, _ := strconv.Atoi(frame[2])
		entry.place = contracts.Place{Path: frame[1], Line: line}
	}
	if parts := strings.Split(t.Duration, ":"); len(parts) == 3 {
		entry.duration, _ = time.ParseDuration(parts[0] + "h" + parts[1] + "m" + parts[2] + "s")
	}
	return entry.inClass(".")
}
