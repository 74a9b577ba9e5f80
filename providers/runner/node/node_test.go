package node

import (
	"path/filepath"
	"testing"

	"claude-foundation/providers/runner"
)

func TestWrapPreloadsOnce(t *testing.T) {
	if filepath.Separator != '/' {
		t.Skip("node is wrapped only where there are symbolic links")
	}
	const (
		home    = "/my cache/tool.met-runners/1"
		preload = `--require="` + home + `/node_modules/claude-foundation/preload.cjs"`
		other   = `--require="/tool.met-runners/2/node_modules/claude-foundation/preload.cjs"`
	)
	for _, c := range []struct {
		name, options, arg string
		want, wantUnmet    string
	}{
		{"no options", "", "a.js", preload, ""},
		{"overwritten", "--no-warnings", "a.js", preload + " --no-warnings", "--no-warnings"},
		{"already there", preload + " --no-warnings", "a.js", preload + " --no-warnings", "--no-warnings"},
		{"among others", `--require="a" ` + preload + " -r b", "a.js", preload + ` --require="a" -r b`, `--require="a" -r b`},
		{"another version's", other, "a.js", preload, ""},
		{"not allowed to read", preload + " --no-warnings", "--permission", "--no-warnings", "--no-warnings"},
	} {
		t.Run(c.name, func(t *testing.T) {
			call := runner.Call{Args: []string{c.arg}, Env: runner.Env{runner.NodeOptions: c.options}, Home: home}
			Hook().Wrap(&call)
			if got := call.Env[runner.NodeOptions]; got != c.want {
				t.Errorf("options are %s, want %s", got, c.want)
			}
			if got := call.Env.Unmet()[runner.NodeOptions]; got != c.wantUnmet {
				t.Errorf("a test's options are %s, want %s", got, c.wantUnmet)
			}
		})
	}
}
