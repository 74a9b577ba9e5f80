package capture

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"claude-foundation/internal/effects/cell"
)

// Run is what an archive says of the command itself.
type Run struct {
	Command []string
	Exit    int
}

type runEvent struct {
	record
	Seq     int      `json:"seq"`
	Type    string   `json:"type"`
	Command []string `json:"command,omitempty"`
	Exit    *int     `json:"exit_code,omitzero"`
}

type correlationReport struct {
	record
	Status      cell.Correlation `json:"status"`
	Bindings    []string         `json:"bindings"`
	Ambiguities []string         `json:"ambiguities"`
}

// Write writes a tar.gz with Assay's eight members, and the capture's descriptors as a ninth.
func Write(w io.Writer, c cell.Capture, run Run) error {
	files, err := encode(c, run)
	if err != nil {
		return err
	}
	return files.pack(w)
}

func encode(c cell.Capture, run Run) (files members, err error) {
	id := c.Health.RunID
	files = members{kernelMember: nil, "layers/policy.ndjson": nil, "layers/sdk.ndjson": nil}
	put := func(name string, value any, end string) {
		text, failure := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
		files[name] = append(append(files[name], text...), end...)
		err = cmp.Or(err, failure)
	}
	put(cell.HealthMember, c.Health, "")
	put(cell.SurfaceMember, respell(c.Surface, toText), "")
	correlation := record{"assay.runner.correlation_report.v0", id}
	put(correlationMember, correlationReport{record: correlation, Status: c.Health.Correlation}, "")
	put(descriptorsMember, slices.SortedFunc(maps.Values(c.Descriptors), func(a, b cell.Descriptor) int {
		return cmp.Compare(a.Dimension, b.Dimension)
	}), "")
	head := record{"assay.runner.event.v0", id}
	put("events.ndjson", runEvent{record: head, Type: "run_started", Command: run.Command}, "\n")
	put("events.ndjson", runEvent{record: head, Seq: 1, Type: "run_finished", Exit: &run.Exit}, "\n")
	for seq, event := range c.Events {
		put(kernelMember, encodeEvent(id, seq, event), "\n")
	}

	index := manifest{record{manifestSchema, id}, map[string]listing{}}
	for name := range files {
		index.Files[name] = files.listing(name)
	}
	put(manifestMember, index, "")
	return files, err
}

// pack writes the manifest first and the rest by path, as Assay does.
func (m members) pack(w io.Writer) error {
	zipped, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err != nil {
		return err
	}
	entries := tar.NewWriter(zipped)
	rest := slices.DeleteFunc(slices.Sorted(maps.Keys(m)), func(name string) bool { return name == manifestMember })
	for _, name := range append([]string{manifestMember}, rest...) {
		header := &tar.Header{Name: name, Mode: 0o644, Size: int64(len(m[name])), Format: tar.FormatGNU}
		if err := entries.WriteHeader(header); err != nil {
			return err
		}
		if _, err := entries.Write(m[name]); err != nil {
			return err
		}
	}
	return cmp.Or(entries.Close(), zipped.Close())
}
