package setup

import (
	"testing"

	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/dev/gittest"
	"claude-foundation/internal/host/observe"
	"claude-foundation/internal/repo/checkout"
	"claude-foundation/internal/repo/tree"
)

func TestWhatMakesAStepDue(t *testing.T) {
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	seen := observe.Trace{Read: []string{"package.json"}, Asked: []string{"src/a.js"}, Written: []string{"dist/a.js"}}
	viaProxy, viaDaemon := seen, seen
	viaProxy.Server = "127.0.0.1:4873"
	viaDaemon.Server, viaDaemon.Written = "/run/docker.sock", nil
	for name, c := range map[string]struct {
		trace        *observe.Trace
		made, edited string
		want         reason
	}{
		"observed, a file that it only asked about": {&seen, "dist/a.js", "src/a.js", notDue},
		"observed, a file that it read":             {&seen, "dist/a.js", "package.json", inputsChanged},
		"through a package proxy":                   {&viaProxy, "dist/a.js", "src/a.js", notDue},
		"a daemon wrote for it":                     {&viaDaemon, "dist/a.js", "src/a.js", sourcesMayMatter},
		"unobserved, a source":                      {nil, "node_modules/a/a.js", "src/a.js", notDue},
		"unobserved, a new manifest":                {nil, "node_modules/a/a.js", "web/package.json", inputsChanged},
		"unobserved, a file that the command names": {nil, "node_modules/a/a.js", "install.sh", inputsChanged},
		"unobserved, and it built":                  {nil, "dist/a.js", "src/a.js", sourcesMayMatter},
		"unobserved, and it copied sources":         {nil, "node_modules/.pnpm/lib@file+lib/a.js", "src/a.js", sourcesMayMatter},
	} {
		t.Run(name, func(t *testing.T) {
			r := gittest.New(t)
			r.Write("package.json", "{}")
			r.Write("src/a.js", "")
			repo := r.Open()
			trees := tree.NewLoader(repo)
			defer trees.Close()
			before, err := trees.Work()
			require.NoError(t, err)
			held, err := checkout.Acquire(t.Context(), repo, "subject", before.Tree, "", nil)
			require.NoError(t, err)
			defer func() { require.NoError(t, held.Release()) }()
			gittest.At(t, held.Dir).Write(c.made, "")
			require.NoError(t, held.MarkInstalled())

			var done step
			request := Request{
				Checkout: held, Dir: held.Dir, Tree: before.Tree,
				Command: contracts.Command{Shell: "sh install.sh"}, Contract: &contracts.Contract{},
			}
			require.NoError(t, request.complete(&done, c.trace))
			r.Write(c.edited, "edited")
			after, err := trees.Work()
			require.NoError(t, err)
			due, err := done.whyDue(after.Tree)
			require.NoError(t, err)
			require.Equal(t, c.want, due)
		})
	}
}
