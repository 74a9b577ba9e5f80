package git

import (
	"bytes"
	"strings"
	"time"
)

// remoteTimeout bounds the wait for a remote, in a command that would not otherwise use the network.
const remoteTimeout = 10 * time.Second

// RemoteRefs asks a remote for refs by their full names, or for HEAD. One that does not exist is left out.
func (r *Repo) RemoteRefs(remote string, names ...string) (map[string]Ref, error) {
	out, err := r.Run(listRemote(remote, names)...)
	return parseRemoteRefs(out), err
}

// RecentRemoteRefs is RemoteRefs for a command that otherwise works offline. It asks for
// no password, soon gives up, and reuses the answer until a ref of this clone changes.
func (r *Repo) RecentRemoteRefs(remote string, names ...string) (map[string]Ref, error) {
	out, err := r.remember(r.runUnattended, listRemote(remote, names))
	return parseRemoteRefs(out), err
}

func listRemote(remote string, names []string) []string {
	return append([]string{"ls-remote", "--symref", "--", remote}, names...)
}

func (r *Repo) runUnattended(args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := r.Command(args...)
	cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = time.Second // ssh may outlive git, and hold the pipes
	if err := cmd.Start(); err != nil {
		return "", describe(cmd, err, &stderr)
	}
	timer := time.AfterFunc(remoteTimeout, func() { _ = cmd.Process.Kill() })
	defer timer.Stop()
	err := cmd.Wait()
	return stdout.String(), describe(cmd, err, &stderr)
}

func parseRemoteRefs(out string) map[string]Ref {
	refs := map[string]Ref{}
	for line := range strings.SplitSeq(out, "\n") {
		value, name, found := strings.Cut(line, "\t")
		if !found {
			continue
		}
		ref := refs[name]
		if via, isSymbolic := strings.CutPrefix(value, "ref: "); isSymbolic {
			ref.Via = via
		} else {
			ref.ID = value
		}
		refs[name] = ref
	}
	return refs
}
