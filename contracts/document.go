package contracts

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"gopkg.in/yaml.v3"
)

// Limits on one contract file, far above real use.
const (
	// MaxFileSize is in bytes. What a file's aliases stand for may add as much again.
	MaxFileSize = 8 << 20
	// MaxDepth is how deeply lists and maps may nest.
	MaxDepth = 32
)

// parse reads one JSON or YAML document; an empty one is nil. JSON has its own
// reader because YAML's refuses some of JSON's escapes.
func parse(text string) (*yaml.Node, *syntaxError) {
	if isJSON(text) {
		tokens := jsontext.NewDecoder(bytes.NewBufferString(text), jsontext.AllowDuplicateNames(true))
		return (&jsonParser{tokens: tokens, text: text, line: 1, column: 1}).value(0)
	}
	var only *yaml.Node
	documents := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := documents.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return only, nil
		case err != nil:
			return nil, explain(err, text)
		case isNull(document.Content[0]) && document.Content[0].Value == "":
			// An empty document, as after a closing "---", is passed over.
		case only != nil:
			return nil, &syntaxError{document.Line, "a second YAML document starts here",
				`remove the "---" line, so that the file is one document`}
		default:
			only = document.Content[0]
		}
	}
}

// text reads the file. One that exists and cannot be read is reported, and is empty.
func (r *reader) text(fsys fs.FS) (text string, exists bool) {
	raw, err := readAtMost(fsys, r.path, MaxFileSize+1)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", false
	case err != nil:
		r.fail(nil, "unreadable", "cannot read the file: "+err.Error(),
			"if it is an ordinary, readable file, run the command again")
	case len(raw) > MaxFileSize:
		r.fail(nil, "too-large", fmt.Sprintf("the file is larger than %d MiB", MaxFileSize>>20),
			"move claims into change packets, and long commands into scripts")
	default:
		text, err = Text(raw)
		if err != nil {
			r.fail(nil, "encoding", err.Error(), "save the file as UTF-8")
		}
	}
	return text, true
}

func readAtMost(fsys fs.FS, name string, limit int64) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	raw, err := io.ReadAll(io.LimitReader(file, limit))
	return raw, errors.Join(err, file.Close())
}

// document parses the file's text into a map; it is nil if empty or unreadable.
func (r *reader) document(text string) *yaml.Node {
	top, err := parse(text)
	if top != nil {
		err = (&flattener{reader: r}).flatten(top, 0, false)
	}
	switch {
	case err != nil:
		r.fail(&yaml.Node{Line: err.line}, "syntax", err.message, err.next)
	case top != nil && top.Kind != yaml.MappingNode:
		r.fail(top, "syntax", "the file must be a map of keys to values",
			`start it with a line such as "version: 1", or "claims:"`)
	default:
		return top
	}
	return nil
}
