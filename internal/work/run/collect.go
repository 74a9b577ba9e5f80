package run

import (
	"maps"
	"slices"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

// expectedFiles are all that a command is asked to write.
type expectedFiles struct {
	reports, archive expected
	artifacts        []expected
}

func expectFiles(step providers.Step, p *contracts.Provider, c *command) expectedFiles {
	files := expectedFiles{reports: expect(step.Report, c.root, c.scratch), archive: expect(p.Archive, c.root, c.scratch)}
	for _, pattern := range p.Artifacts {
		files.artifacts = append(files.artifacts, expect(pattern, c.root, c.scratch))
	}
	return files
}

// collect secures what the command wrote, and adds its reports to the outcome.
func (r *runner) collect(c *command, files expectedFiles, outcome *providers.Outcome) error {
	keep := func(from expected, names, secrets []string) ([]output, error) {
		secured, err := r.secure(from.dir, names, secrets)
		c.kept = append(c.kept, secured...)
		if from.dir == c.root {
			c.inTree = append(c.inTree, names...)
		}
		return secured, err
	}
	reports, err := keep(files.reports, files.reports.reports(), c.secrets)
	if err != nil {
		return err
	}
	outcome.Earlier = slices.Sorted(maps.Keys(files.reports.before))
	for _, report := range reports {
		outcome.Reports = append(outcome.Reports, report.file())
	}
	for _, artifact := range files.artifacts {
		if _, err := keep(artifact, artifact.written(), c.secrets); err != nil {
			return err
		}
	}
	if c.capture != "" {
		c.kept = append(c.kept, output{"capture.tar.gz", c.capture})
		return nil
	}
	// Masking would break an archive's digests.
	captures, err := keep(files.archive, files.archive.written(), nil)
	if len(captures) == 1 {
		c.capture = captures[0].path
	}
	return err
}
