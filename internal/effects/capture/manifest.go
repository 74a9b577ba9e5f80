package capture

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"claude-foundation/internal/effects/cell"
)

const manifestSchema = "assay.runner.archive_manifest.v0"

// record is how each of an archive's JSON records starts.
type record struct {
	Schema string `json:"schema"`
	RunID  string `json:"run_id"`
}

type manifest struct {
	record
	Files map[string]listing `json:"files"`
}

type listing struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	Bytes  int    `json:"bytes"`
}

func (m members) listing(name string) listing {
	return listing{Path: name, SHA256: fmt.Sprintf("sha256:%x", sha256.Sum256(m[name])), Bytes: len(m[name])}
}

// verify checks that the manifest lists exactly these members, and that all are of one run.
func (m members) verify() error {
	var index manifest
	if err := m.decode(manifestMember, &index, "schema", "run_id", "files"); err != nil {
		return err
	}
	if index.Schema != manifestSchema {
		return inMember(manifestMember, fmt.Errorf("schema is %q, not %s", index.Schema, manifestSchema))
	}
	for _, name := range slices.Sorted(maps.Keys(index.Files)) {
		if _, present := m[name]; !present {
			return inMember(name, errMissing)
		}
		if index.Files[name] != m.listing(name) {
			return inMember(name, errors.New("does not match its digest and size in the manifest; capture the run again"))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		if _, listed := index.Files[name]; !listed && name != manifestMember {
			return inMember(name, errors.New("not listed in the manifest, so it cannot be checked"))
		}
	}
	for _, name := range []string{cell.HealthMember, cell.SurfaceMember, correlationMember} {
		var head record
		if err := m.decode(name, &head, "run_id"); err != nil {
			return err
		}
		if head.RunID != index.RunID {
			return inMember(name, otherRun(head.RunID, index.RunID))
		}
	}
	return nil
}

func otherRun(found, expected string) error {
	return fmt.Errorf("run_id is %q, but the archive's is %q", found, expected)
}
