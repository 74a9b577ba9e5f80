package tree

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"claude-foundation/internal/dev/gittest"
)

func TestReadsAPushInQuarantine(t *testing.T) {
	t.Parallel()
	if commit := os.Getenv("PUSHED_COMMIT"); commit != "" { // this process is the hook
		run(t, ".", func(f *Loader) {
			tree := must(f.Commit(must(f.repo.Resolve(commit))(t)))(t)
			require.NoError(t, os.WriteFile("seen", must(tree.ReadFile("a/b"))(t), 0o600))
		})
		return
	}
	server := gittest.New(t, "--bare")
	server.Write("hooks/pre-receive", fmt.Sprintf("#!/bin/sh\nread old new ref\nPUSHED_COMMIT=$new exec '%s' -test.run='^%s$'\n",
		must(os.Executable())(t), t.Name()))
	require.NoError(t, os.Chmod(server.Path("hooks/pre-receive"), 0o755))
	withFiles(t, "a/b").Git("push", server.Dir, "main")
	require.Equal(t, "content of a/b\n", string(must(os.ReadFile(server.Path("seen")))(t)))
}
