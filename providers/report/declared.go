package report

import (
	"bytes"
	"io"
	"strings"
)

// Declared is what a script says of its own run, in Change Loop's protocols.
type Declared struct {
	// MutationResults are the words of foundation-mutation-v1.
	MutationResults []string `json:"mutationResults,omitempty"`
	// Mutants are the rows of foundation-mutation-v2.
	Mutants []DeclaredMutant `json:"mutants,omitempty"`
	// Scores are the results of foundation-evaluation-v1.
	Scores []Score `json:"scores,omitempty"`
}

// IsZero reports whether nothing was declared.
func (d Declared) IsZero() bool { return len(d.MutationResults)+len(d.Mutants)+len(d.Scores) == 0 }

// DeclaredMutant is a fault that a script planted.
type DeclaredMutant struct {
	ID       string `json:"id,omitzero"`
	KilledBy string `json:"killedBy,omitzero"`
	Applied  bool   `json:"applied,omitzero"`
	Compiled bool   `json:"compiled,omitzero"`
	Killed   bool   `json:"killed,omitzero"`
}

// Score is an evaluation's result, with the threshold that it proposes, if any.
type Score struct {
	Value     float64  `json:"value,omitzero"`
	Threshold *float64 `json:"threshold,omitzero"`
}

func (r *Report) addDeclared(top object) {
	nested, _ := top["foundation"].(object)
	for _, row := range append(rows(top["criticalCases"]), rows(nested["criticalCases"])...) {
		c := titled("", word(row, "id"))
		c.Uncounted = true
		c.Message = word(row, "status")
		switch strings.ToLower(c.Message) {
		case "pass", "passed", "success", "ok":
			c.Outcome = Passed
		case "skip", "skipped", "pending", "todo":
			c.Outcome = Skipped
		}
		r.add(c)
	}
	d := &r.Declared
	if result := word(top, "foundationMutationResult", "mutationResult"); result != "" {
		d.MutationResults = append(d.MutationResults, result)
	}
	for _, row := range rows(top["mutants"]) {
		d.Mutants = append(d.Mutants, DeclaredMutant{
			ID: word(row, "id"), KilledBy: word(row, "killedBy", "killerCaseId"),
			Applied: row["applied"] == true, Compiled: row["compiled"] == true,
			Killed: row["result"] == "killed" || row["result"] == nil && row["killed"] == true,
		})
	}
	if value, is := top["score"].(float64); is && top["protocol"] == "foundation-evaluation-v1" {
		score := Score{Value: value}
		if threshold, is := top["threshold"].(float64); is {
			score.Threshold = &threshold
		}
		d.Scores = append(d.Scores, score)
	}
}

func rows(value any) (objects []object) {
	list, _ := value.([]any)
	for _, element := range list {
		if row, is := element.(object); is {
			objects = append(objects, row)
		}
	}
	return objects
}

// ReadDeclared finds the protocols' lines amid other output: each
// FOUNDATION_MUTATION_RESULT, and the last line that is a JSON object.
func (r *Report) ReadDeclared(open Opener) error {
	return withText(open, func(text io.Reader) error {
		var last []byte
		err := eachLine(text, func(line []byte) error {
			line = bytes.TrimSpace(line)
			if result, is := bytes.CutPrefix(line, []byte("FOUNDATION_MUTATION_RESULT=")); is {
				if len(r.Declared.MutationResults) >= MaxHeld {
					return errTooMany
				}
				r.Declared.MutationResults = append(r.Declared.MutationResults, Cut(string(result), 100))
			} else if bytes.HasPrefix(line, []byte("{")) && bytes.HasSuffix(line, []byte("}")) {
				last = append(last[:0], line...)
			}
			return nil
		})
		if top, invalid := decode[object](bytes.NewReader(last)); invalid == nil {
			r.addDeclared(top)
		}
		return err
	})
}
