package run

import (
	"os"
	"path/filepath"
	"strings"

	"claude-foundation/internal/evidence/receipt"
)

// attachments are the files that a command's report points to, as far as they are its own.
func (a *attempt) attachments(c *command) []output {
	var found []output
	for _, name := range c.attached {
		if !filepath.IsAbs(name) {
			name = filepath.Join(c.root, a.job.Provider.Dir, name)
		}
		for _, dir := range []string{c.scratch, c.root} {
			if inside, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(inside) {
				secured, _ := a.secure(dir, regular(dir, inside), c.secrets) // An attachment is optional.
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

// keepArtifacts puts the run's log and other outputs in the store.
func (a *attempt) keepArtifacts(run *receipt.Run) error {
	for _, o := range a.outputs {
		if info, err := os.Stat(o.path); err != nil || info.Size() == 0 {
			continue
		}
		artifact, err := a.keep(o)
		if err != nil && run.Passed {
			return err
		}
		// A failure must be recorded even where there is no room for its log.
		if err == nil {
			run.Artifacts = append(run.Artifacts, artifact)
		}
	}
	return nil
}

// keep stores one output. A log, whose size is bounded, gets the user's own paths.
func (a *attempt) keep(o output) (receipt.Artifact, error) {
	if filepath.Ext(o.path) != ".log" {
		return a.Store.KeepFile(o.name, o.path)
	}
	log, err := os.ReadFile(o.path)
	if err != nil {
		return receipt.Artifact{}, err
	}
	return a.Store.Keep(o.name, strings.NewReader(a.dir.userPaths.Replace(string(log))))
}

// deliverArtifacts copies the reports and artifacts that a run wrote in its checkout to the
// same places in the work tree, where the user looks for them. They are in the store as well.
func (a *attempt) deliverArtifacts() {
	if a.Work == nil || !a.dir.isCheckout() || len(a.commands) == 0 {
		return
	}
	last := a.commands[len(a.commands)-1]
	if len(last.inTree) == 0 || last.root != last.dir.path {
		return
	}
	root, err := os.OpenRoot(a.Repo.WorkTree)
	if err != nil {
		return
	}
	defer root.Close()
	for _, name := range last.inTree {
		if _, tracked, _ := a.Plan.Tree.Lookup(name); !tracked {
			_ = copyInto(root, filepath.FromSlash(name), filepath.Join(last.root, name))
		}
	}
}
