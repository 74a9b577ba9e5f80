package run

import (
	"os"
	"path/filepath"
)

// attachments are the files that the report points to, as far as they are the run's own.
func (a *attempt) attachments() []output {
	var found []output
	for _, name := range a.attached {
		if !filepath.IsAbs(name) {
			name = filepath.Join(a.last.root, a.job.Provider.Dir, name)
		}
		for _, dir := range []string{a.last.scratch, a.last.root} {
			if inside, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(inside) {
				secured, _ := a.secure(dir, regular(dir, inside), a.last.secrets) // An attachment is optional.
				found = append(found, secured...)
				break
			}
		}
	}
	return found
}

// regular gives the name back if it is an ordinary file inside the folder.
func regular(dir, name string) []string {
	return expected{dir: dir, pattern: filepath.ToSlash(name)}.written()
}

func (a *attempt) keepArtifacts() error {
	for _, o := range a.outputs {
		if info, err := os.Stat(o.path); err != nil || info.Size() == 0 {
			continue
		}
		artifact, err := a.Store.KeepFile(o.name, o.path)
		if err != nil && a.made.AllPassed() {
			return err
		}
		// A failure must be recorded even where there is no room for its log.
		if err == nil {
			a.made.Artifacts = append(a.made.Artifacts, artifact)
		}
	}
	return nil
}
