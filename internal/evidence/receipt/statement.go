package receipt

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
)

// The names by which in-toto tools know a receipt.
const (
	PayloadType   = "application/vnd.in-toto+json"
	statementType = "https://in-toto.io/Statement/v1"
	predicateType = "urn:claude-foundation:receipt:v1"
)

type statement struct {
	Type          string    `json:"_type"`
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     *Receipt  `json:"predicate"`
}

type subject struct {
	Name   string `json:"name"`
	Digest struct {
		SHA256 string `json:"sha256"`
	} `json:"digest"`
}

func subjectOf(name, digest string) subject {
	s := subject{Name: name}
	s.Digest.SHA256 = strings.TrimPrefix(digest, "sha256:")
	return s
}

// Statement is the receipt as an in-toto statement, ready to sign.
func (r *Receipt) Statement() []byte {
	subjects := []subject{subjectOf("content", string(r.Content.Key())), subjectOf("workspace", r.Content.Workspace)}
	return Encode(statement{statementType, subjects, predicateType, r})
}

// Parse reads a statement, and gives the key of the content that it is about.
func Parse(payload []byte) (*Receipt, Key, error) {
	var s statement
	if err := json.Unmarshal(payload, &s); err != nil {
		return nil, "", fmt.Errorf("not an in-toto statement: %w", err)
	}
	if s.Type != statementType || s.PredicateType != predicateType || s.Predicate == nil || len(s.Subject) == 0 {
		return nil, "", fmt.Errorf("not a receipt that this version can read (%q)", s.PredicateType)
	}
	return s.Predicate, Key(s.Subject[0].Digest.SHA256), nil
}

// Record is a signed statement as it is stored, under the name it was found by.
type Record struct {
	ID       ID
	Envelope []byte
}
