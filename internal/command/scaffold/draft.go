package scaffold

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"claude-foundation/contracts"
	"claude-foundation/internal/repo/packet"
)

const (
	draftVersion  = 3
	maxDraftBytes = 1 << 20
)

// draft is the core of Change Loop's semantic draft.
type draft struct {
	Version      int
	ID           string
	Intent       sentence
	Impact       contracts.Impact
	Requirements []draftRequirement
	Tasks        []draftTask
	Evidence     map[string]draftEvidence
}

type draftRequirement struct {
	Key string
	// Capability is the spec's folder, not a kind of evidence.
	Capability                             string
	Title, Outcome, Description, Migration sentence
	Operation                              string
	Scenario                               *draftScenario
	Scenarios                              []draftScenario
}

type draftScenario struct {
	Key                    string
	Name                   sentence
	Given, When, Then, And sentences
}

type draftTask struct {
	Outcome sentence
	Covers  []string
	Verify  string
	Paths   sentences
}

type draftEvidence struct {
	Capabilities []contracts.Capability
	Impact       contracts.Impact
}

// sentence is text on one line, so that it cannot start a heading or a task of its own.
type sentence string

func (s *sentence) UnmarshalText(text []byte) error {
	*s = sentence(strings.Join(strings.Fields(string(text)), " "))
	return nil
}

// sentences is one, or a list.
type sentences []sentence

func (s *sentences) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]sentence)(s))
}

// UnmarshalJSON takes a bare string as the scenario's WHEN.
func (s *draftScenario) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return s.When.UnmarshalJSON(data)
	}
	type fields draftScenario
	return json.Unmarshal(data, (*fields)(s))
}

func (r draftRequirement) scenarios() []draftScenario {
	if r.Scenario != nil {
		return append([]draftScenario{*r.Scenario}, r.Scenarios...)
	}
	return r.Scenarios
}

func (r draftRequirement) operation() packet.Operation {
	return cmp.Or(packet.Operation(strings.ToUpper(r.Operation)), packet.Added)
}

func (s draftScenario) title() sentence {
	key := sentence(strings.Join(strings.Fields(s.Key), " "))
	return cmp.Or(s.Name, cmp.Or(s.When...), key)
}

// parseDraft also returns the top-level keys that it does not compile.
func parseDraft(name string, raw []byte) (d draft, unused []string, err error) {
	if len(raw) > maxDraftBytes {
		return d, nil, fmt.Errorf("%s is larger than the limit of %d MiB; split the change", name, maxDraftBytes>>20)
	}
	text, err := contracts.Text(raw)
	if err != nil {
		return d, nil, fmt.Errorf("%s: %w", name, err)
	}
	var keys map[string]json.RawMessage
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch err := cmp.Or(json.Unmarshal([]byte(text), &keys), json.Unmarshal([]byte(text), &d), repeatedKey(text)); {
	case errors.As(err, &syntax):
		return d, nil, fmt.Errorf("%s:%d: not JSON: %w", name, 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"), err)
	case errors.As(err, &mistyped):
		field := cmp.Or(strings.ToLower(mistyped.Field), "a draft")
		return d, nil, fmt.Errorf("%s: %s cannot be a JSON %s", name, field, mistyped.Value)
	case err != nil:
		return d, nil, fmt.Errorf("%s: %w", name, err)
	}
	compiledKeys := []string{"version", "id", "intent", "impact", "requirements", "tasks", "evidence"}
	unused = slices.DeleteFunc(slices.Sorted(maps.Keys(keys)), func(key string) bool {
		return slices.Contains(compiledKeys, strings.ToLower(key))
	})
	var errs []error
	for _, mistake := range d.mistakes() {
		errs = append(errs, fmt.Errorf("%s: %s", name, mistake))
	}
	return d, unused, errors.Join(errs...)
}

// repeatedKey finds what encoding/json would resolve by dropping a value.
func repeatedKey(text string) error {
	return jsontext.NewDecoder(strings.NewReader(text)).SkipValue()
}

func (d draft) mistakes() (found []string) {
	require := func(holds bool, format string, args ...any) {
		if !holds {
			found = append(found, fmt.Sprintf(format, args...))
		}
	}
	if d.Version != draftVersion {
		return []string{fmt.Sprintf(`"version" must be %d`, draftVersion)}
	}
	require(d.Intent != "", `"intent" must say what the change is for`)
	require(len(d.Requirements) > 0, `"requirements" must list at least one`)
	require(len(d.Tasks) > 0, `"tasks" must list at least one`)
	keys := map[string]bool{}
	for i, r := range d.Requirements {
		require(packet.Slug(r.Key) != "" && !keys[r.Key],
			`requirements[%d] needs a "key" of its own, with Latin letters or digits`, i)
		require(packet.Slug(r.Capability) != "", `requirement %q needs a "capability": the folder of its spec`, r.Key)
		keys[r.Key] = true
		if r.operation() == packet.Removed {
			continue
		}
		require(r.operation() == packet.Added || r.operation() == packet.Modified,
			`requirement %q: "operation" must be added, modified or removed`, r.Key)
		require(r.Outcome != "", `requirement %q needs an "outcome"`, r.Key)
		require(len(r.scenarios()) > 0, `requirement %q needs a "scenario"`, r.Key)
		require(!slices.ContainsFunc(r.scenarios(), func(s draftScenario) bool { return s.title() == "" }),
			`each scenario of %q needs a "name" or a "when"`, r.Key)
		require(len(d.Evidence[r.Key].Capabilities) > 0, `"evidence" needs %q: {"capabilities": [...]}`, r.Key)
	}
	for _, key := range slices.Sorted(maps.Keys(d.Evidence)) {
		require(keys[key], `"evidence" names %q, which is no requirement's key`, key)
	}
	for i, task := range d.Tasks {
		require(task.Outcome != "", `tasks[%d] needs an "outcome"`, i)
		for _, key := range task.Covers {
			require(keys[key], "tasks[%d] covers %q, which is no requirement's key", i, key)
		}
	}
	return found
}
