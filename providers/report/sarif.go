package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

type sarifLog struct {
	Runs []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver     sarifComponent   `json:"driver"`
		Extensions []sarifComponent `json:"extensions"`
	} `json:"tool"`
	// Results is absent, not empty, when the tool did not get as far as scanning.
	Results     *[]sarifResult `json:"results"`
	Invocations []struct {
		Successful    *bool           `json:"executionSuccessful"`
		Execution     []sarifResult   `json:"toolExecutionNotifications"`
		Configuration []sarifResult   `json:"toolConfigurationNotifications"`
		Overrides     []sarifOverride `json:"ruleConfigurationOverrides"`
	} `json:"invocations"`
}

type sarifResult struct {
	RuleID     string         `json:"ruleId"`
	RuleIndex  *int           `json:"ruleIndex"`
	Rule       sarifReference `json:"rule"`
	Provenance struct {
		Invocation int `json:"invocationIndex"`
	} `json:"provenance"`
	Kind          string `json:"kind"`
	Level         string `json:"level"`
	BaselineState string `json:"baselineState"`
	Message       struct {
		Text string `json:"text"`
	} `json:"message"`
	Suppressions []struct {
		Status string `json:"status"`
	} `json:"suppressions"`
	Locations []struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	} `json:"locations"`
}

func isSARIF(o outline) bool {
	return o.has("/runs/0/tool") || o.has("/runs") && o["/version"] == '"' && !o.has("/runs/0") && o["/runs"] != '0'
}

func readSARIF(r *Report, in source) error {
	document, err := decode[sarifLog](in)
	if err != nil {
		return err
	}
	if len(document.Runs) == 0 {
		r.incomplete("the SARIF report has no run")
	}
	for _, run := range document.Runs {
		run.checkInvocations(r)
		if run.Results == nil {
			r.incomplete("the SARIF report has no list of results, so the scan did not finish")
			continue
		}
		rules := run.rules()
		for _, result := range *run.Results {
			if result.isOpen() {
				rule, level := rules.rate(result)
				r.Findings = append(r.Findings, Finding{Findings, rule, level, result.place(), Trim(result.Message.Text)})
			}
		}
	}
	return nil
}

func (run sarifRun) checkInvocations(r *Report) {
	for _, invocation := range run.Invocations {
		failed := invocation.Successful != nil && !*invocation.Successful
		message := ""
		for _, notice := range slices.Concat(invocation.Execution, invocation.Configuration) {
			if notice.Level == "error" {
				failed = true
				message = extend(message, notice.place()+" "+notice.Message.Text)
			}
		}
		if failed {
			r.problem(cmp.Or(run.Tool.Driver.Name, "the scanner")+" did not finish", message)
		}
	}
}

// isOpen reports whether a result is a fault that is still there, with no accepted suppression.
func (s sarifResult) isOpen() bool {
	if s.BaselineState == "absent" || slices.Contains([]string{"pass", "notApplicable", "informational"}, s.Kind) {
		return false
	}
	for _, suppression := range s.Suppressions {
		if suppression.Status != "" && suppression.Status != "accepted" {
			return true
		}
	}
	return len(s.Suppressions) == 0
}

func (s sarifResult) place() string {
	if len(s.Locations) == 0 {
		return ""
	}
	at := s.Locations[0].Physical
	file := strings.TrimPrefix(at.Artifact.URI, "file://")
	if at.Region.StartLine == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, at.Region.StartLine)
}
