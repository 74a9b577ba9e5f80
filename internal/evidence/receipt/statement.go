package receipt

import (
	"fmt"
	"strings"
	"time"
)

// The names by which in-toto tools know the records.
const (
	PayloadType   = "application/vnd.in-toto+json"
	statementType = "https://in-toto.io/Statement/v1"
	receiptType   = "urn:claude-foundation:receipt:v1"
	runType       = "urn:claude-foundation:run:v1"
)

// Statement is what is signed: a receipt or a run. Exactly one is set.
type Statement struct {
	Receipt *Receipt
	Run     *Run
}

type inToto struct {
	Type          string    `json:"_type"`
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     JSON      `json:"predicate"`
}

type subject struct {
	Name   string `json:"name"`
	Digest struct {
		SHA256  string `json:"sha256,omitempty"`
		GitTree string `json:"gitTree,omitempty"`
	} `json:"digest"`
}

func subjectOf(name, digest string) subject {
	s := subject{Name: name}
	s.Digest.SHA256 = strings.TrimPrefix(digest, "sha256:")
	return s
}

// Payload is the statement in the form of in-toto, ready to sign.
func (s Statement) Payload() []byte {
	if s.Run != nil {
		files := subject{Name: "tree"}
		files.Digest.GitTree = s.Run.Tree
		return Encode(inToto{statementType, []subject{files}, runType, Encode(s.Run)})
	}
	content := s.Receipt.Content
	subjects := []subject{subjectOf("content", string(content.Key())), subjectOf("workspace", content.Workspace)}
	return Encode(inToto{statementType, subjects, receiptType, Encode(s.Receipt)})
}

// Parse reads a payload, and gives the key that it belongs under.
func Parse(payload []byte) (Statement, Key, error) {
	var outer inToto
	if err := Decode(payload, &outer); err != nil {
		return Statement{}, "", fmt.Errorf("not an in-toto statement: %w", err)
	}
	switch {
	case outer.Type != statementType || len(outer.Subject) == 0:
	case outer.PredicateType == runType:
		var run Run
		err := Decode(outer.Predicate, &run)
		return Statement{Run: &run}, run.Key.Key(), err
	case outer.PredicateType == receiptType:
		var receipt Receipt
		err := Decode(outer.Predicate, &receipt)
		return Statement{Receipt: &receipt}, Key(outer.Subject[0].Digest.SHA256), err
	}
	return Statement{}, "", fmt.Errorf("not a record that this version can read (%q)", outer.PredicateType)
}

// Passed reports whether the record showed nothing wrong when it was made.
// Losing such a record costs a run; losing any other could bring an older pass back.
func (s Statement) Passed() bool {
	if s.Run != nil {
		return s.Run.Passed
	}
	return s.Receipt.AllPassed()
}

// Time is when the record was made.
func (s Statement) Time() time.Time {
	if s.Run != nil {
		return s.Run.StartedAt
	}
	return s.Receipt.StartedAt
}

// Artifacts are the logs and other files that were kept with the record.
func (s Statement) Artifacts() []Artifact {
	if s.Run != nil {
		return s.Run.Artifacts
	}
	return s.Receipt.Artifacts
}

// Clears names the records that this one came after.
func (s Statement) Clears() []ID {
	if s.Run != nil {
		return s.Run.Clears
	}
	return s.Receipt.Clears
}

// InWorkTree is true of a run in the work tree, where files that nobody else has can take part.
func (s Statement) InWorkTree() bool {
	if s.Run != nil {
		return s.Run.Location == Worktree
	}
	return s.Receipt.Location == Worktree
}

// Record is a signed statement as it is stored, under the name it was found by.
type Record struct {
	ID       ID
	Envelope []byte
}
