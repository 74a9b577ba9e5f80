package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The store is a small file system in a private mount namespace. It has more
// room each round, so that each write in turn is the one that fails.
const fullDiskScript = `
store=.git/claude-foundation
fill() { head -c $((4096 * $1)) /dev/zero >$store/room; cat /dev/zero >$store/filler 2>/dev/null || rm $store/room; }
mkdir $store
mount -t tmpfs -o size=2m,mode=700 store $store
for pages in 0 1 2 3 4 5 6 7 8; do
	echo "with $pages pages free"
	echo $pages >app.txt
	claude-foundation prove
	touch "$HOME/jinx"
	fill $pages
	claude-foundation land check
	claude-foundation prove --force >../said 2>&1 && exit=0 || exit=$?
	cat ../said
	rm "$HOME/jinx" $store/filler
	# A run that was seen to fail has put an end to the older pass.
	if test $exit = 1 || grep -q 'cannot store the receipt' ../said; then
		echo failure-kept
		claude-foundation land check && exit 1
	fi
	claude-foundation prove

	echo broken $pages >app.txt
	fill $pages
	claude-foundation prove && exit 1
	rm $store/filler
done
`

func TestFullDisk(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, jinxable)
	if !s.try("sh", "-c", "unshare --mount mount -t tmpfs probe ../tmp") {
		t.Skip("this user may not mount a file system in a private namespace")
	}
	said := s.expect(0, "unshare", "--mount", "sh", "-ec", "exec 2>&1"+fullDiskScript).stdout.String()
	assert.Contains(t, said, "no space left on device")
	assert.Contains(t, said, "failure-kept")
	assert.NotContains(t, said, "goroutine")
}

func TestReadOnlyGitFolder(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	s := sandboxIn(t, root, nil)
	const nobody = 65534
	run := func(exit int, script string) string {
		t.Helper()
		l := s.prepare("sh", "-ec", script)
		if os.Getuid() == 0 { // No permission stops root.
			l.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		require.NoError(t, l.Start())
		require.Equal(t, exit, l.finish(), l.said())
		return l.said()
	}
	if os.Getuid() == 0 {
		require.NoError(t, os.Chmod(filepath.Dir(root), 0o755))
		s.sh("chown -R 65534:65534 ..")
	}
	t.Cleanup(func() { s.sh("chmod -R u+w .git") })

	run(0, "claude-foundation prove; chmod -R a-w .git")
	run(0, "claude-foundation land check; claude-foundation land check --commit HEAD; claude-foundation prove; claude-foundation hash")
	assert.Contains(t, run(1, "echo new >app.txt; claude-foundation land check"), "app.txt")
	assert.Contains(t, run(2, "claude-foundation prove"), "permission denied")
	assert.Contains(t, run(2, "claude-foundation gc"), "permission denied")
	assert.Len(t, s.takeRuns(), 1, "nothing runs whose result could not be kept")
	run(0, "chmod -R u+w .git; claude-foundation prove")
}
