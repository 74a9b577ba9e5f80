package git

import (
	"errors"
	"slices"
	"strings"

	"claude-foundation/internal/sorted"
)

// The folders of refs that hold branches and tags.
const (
	Branches = "refs/heads/"
	Tags     = "refs/tags/"
)

// Tracking names the ref that follows a remote's branch.
func Tracking(remote, branch string) string { return "refs/remotes/" + remote + "/" + branch }

// Ref is what a ref points to: an object and, if it is symbolic, the ref between.
type Ref struct{ ID, Via string }

// Refs looks up refs by their full names. One that does not exist is left out.
func (r *Repo) Refs(names ...string) (map[string]Ref, error) {
	const perCommand = 200
	refs := map[string]Ref{}
	for some := range slices.Chunk(names, perCommand) {
		out, err := r.Ask(append([]string{"for-each-ref", "--format=%(refname) %(objectname) %(symref)"}, some...)...)
		if err != nil {
			return nil, err
		}
		for line := range strings.SplitSeq(out, "\n") {
			// Only a plain space separates the fields: a ref's name may hold any other.
			if fields := strings.Split(line, " "); len(fields) == 3 {
				refs[fields[0]] = Ref{fields[1], fields[2]}
			}
		}
	}
	return refs, nil
}

// Remotes lists the remotes by name, sorted.
func (r *Repo) Remotes() []string {
	settings, _ := r.Settings() // Open has reported a configuration that git cannot read
	var names []string
	for _, setting := range settings {
		if rest, isRemote := strings.CutPrefix(setting.Key, "remote."); isRemote && strings.HasSuffix(rest, ".url") {
			names = append(names, strings.TrimSuffix(rest, ".url"))
		}
	}
	return sorted.Set(names)
}

// ResolveIfAny is [Repo.Resolve] for a revision that need not exist: its commit is then empty.
// An error means that git could not answer.
func (r *Repo) ResolveIfAny(rev string) (commit string, err error) {
	commit, err = r.Resolve(rev)
	if errors.Is(err, ErrUnknownRevision) {
		return "", nil
	}
	return commit, err
}
