//go:build linux && (amd64 || arm64)

package observe

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"claude-foundation/contracts"
	"claude-foundation/internal/effects/cell"
)

// expectWrites checks that each act is seen to write the one path under src/ that it names.
func expectWrites(t *testing.T, acts map[string][]string) {
	for name, act := range acts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.expect(cell.Violated, p.act(act...), writesInTmp, "wrote "+p.root+"/src/")
		})
	}
}

func TestEveryCallThatWritesIsSeen(t *testing.T) {
	const cwd, a, fresh, attribute = unix.AT_FDCWD, "src/a.txt", "src/new", "user.note"
	expectWrites(t, map[string][]string{
		"openat":          callArgs(unix.SYS_OPENAT, "<src", "a.txt", unix.O_WRONLY),
		"openat create":   callArgs(unix.SYS_OPENAT, cwd, fresh, unix.O_RDONLY|unix.O_CREAT, 0o644),
		"openat truncate": callArgs(unix.SYS_OPENAT, cwd, a, unix.O_RDONLY|unix.O_TRUNC),
		"openat tmpfile":  callArgs(unix.SYS_OPENAT, cwd, "src/empty", unix.O_WRONLY|unix.O_TMPFILE, 0o644),
		"openat2 rooted":  {"openat2"},
		"mmap":            {"mmap"},
		"unix socket":     {"listen", "unix", fresh},
		"mkdirat":         callArgs(unix.SYS_MKDIRAT, "<src", "new", 0o755),
		"mknodat":         callArgs(unix.SYS_MKNODAT, "<src", "new", unix.S_IFIFO|0o644),
		"symlinkat":       callArgs(unix.SYS_SYMLINKAT, "anywhere", "<src", "new"),
		"linkat to":       callArgs(unix.SYS_LINKAT, cwd, "tmp/scratch", "<src", "new", 0),
		"linkat from":     callArgs(unix.SYS_LINKAT, "<src", "a.txt", cwd, "tmp/new", 0),
		"unlinkat":        callArgs(unix.SYS_UNLINKAT, "<src", "a.txt", 0),
		"renameat":        callArgs(unix.SYS_RENAMEAT, "<tmp", "scratch", "<src", "new"),
		"renameat2":       callArgs(unix.SYS_RENAMEAT2, cwd, "tmp/scratch", cwd, a, unix.RENAME_EXCHANGE),
		"truncate":        callArgs(unix.SYS_TRUNCATE, a, 0),
		"fchmod":          callArgs(unix.SYS_FCHMOD, "<"+a, 0o600),
		"fchmodat":        callArgs(unix.SYS_FCHMODAT, cwd, a, 0o600),
		"fchmodat2":       callArgs(unix.SYS_FCHMODAT2, "<"+a, "", 0o600, unix.AT_EMPTY_PATH),
		"fchown":          callArgs(unix.SYS_FCHOWN, "<"+a, -1, -1),
		"fchownat":        callArgs(unix.SYS_FCHOWNAT, "<"+a, "", -1, -1, unix.AT_EMPTY_PATH),
		"utimensat":       callArgs(unix.SYS_UTIMENSAT, cwd, a, 0, 0),
		"futimens":        callArgs(unix.SYS_UTIMENSAT, "<"+a, 0, 0, 0),
		"setxattr":        callArgs(unix.SYS_SETXATTR, a, attribute, "x", 1),
		"lsetxattr":       callArgs(unix.SYS_LSETXATTR, a, attribute, "x", 1),
		"fsetxattr":       callArgs(unix.SYS_FSETXATTR, "<"+a, attribute, "x", 1),
		"setxattrat":      callArgs(unix.SYS_SETXATTRAT, cwd, a, 0, attribute),
		"removexattr":     callArgs(unix.SYS_REMOVEXATTR, a, attribute),
		"lremovexattr":    callArgs(unix.SYS_LREMOVEXATTR, a, attribute),
		"fremovexattr":    callArgs(unix.SYS_FREMOVEXATTR, "<"+a, attribute),
		"removexattrat":   callArgs(unix.SYS_REMOVEXATTRAT, cwd, a, 0, attribute),
		"file_setattr":    callArgs(unix.SYS_FILE_SETATTR, cwd, a),
		"ioctl":           callArgs(unix.SYS_IOCTL, "<"+a, unix.FS_IOC_SETFLAGS),
	})
}

func TestWritesAreTracedToTheRealFile(t *testing.T) {
	for script, file := range map[string]string{
		"mv tmp/scratch out":                                   "out",
		"mv src/a.txt tmp/":                                    "src/a.txt",
		"mv src tmp/moved":                                     "src/b.txt",
		"cd tmp; echo >../src/a.txt":                           "src/a.txt",
		"ln -s ../src tmp/link; echo >tmp/link/a.txt":          "src/a.txt",
		"ln -s ../src/new tmp/dangling; echo >tmp/dangling":    "src/new",
		"ln -s ../src/empty tmp/link; echo >tmp/link/../a.txt": "src/a.txt",
		"exec 5<src/a.txt; echo >/dev/fd/5":                    "src/a.txt",
		"cd src; echo >/proc/self/cwd/a.txt":                   "src/a.txt",
		"(sleep 0.1; echo >src/late) &":                        "src/late",
		`echo >"$(printf 'caf\351')"`:                          `caf\xe9`,
		"chmod a-w src/a.txt; echo >src/a.txt || true":         "src/a.txt",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.expect(cell.Violated, p.shell(script), writesInTmp, p.root+"/"+file)
		})
	}
}

func TestOrdinaryProgramsWriteOnlyInTmp(t *testing.T) {
	p := newProject(t)
	cmd := p.observer("sh", "-ec", `
		mkdir -p "$PWD/tmp/deep/er" src
		rm -f src/absent
		cat src/a.txt >/dev/null 2>/dev/stderr
		echo piped | cat /dev/stdin >/dev/stdout
		cp -a src tmp/copy; mv tmp/copy tmp/moved; rm -r tmp/moved
		ln -s ../src/a.txt tmp/link; mv tmp/link tmp/other; rm tmp/other
		cd tmp/deep; touch ../file; sed -i s/a/b/ ../scratch`)
	log := value(os.Create(filepath.Join(p.root, "log")))
	defer log.Close()
	must(log.Chmod(0o666))
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(t, cmd.Run())
	p.expect(cell.Upheld, p.capture(), writesInTmp, "")
}

func TestReadsAreKnownByEveryName(t *testing.T) {
	p := newProject(t)
	must(os.Symlink("src", filepath.Join(p.root, "secrets")))
	c := p.shell("cat secrets/a.txt; mv src/b.txt tmp/a; mv tmp/a tmp/b; cat tmp/b; echo >tmp/scratch; cat absent || true")
	for _, read := range []string{"secrets/**", "src/a.txt", "src/b.txt"} {
		p.expect(cell.Violated, c, never(contracts.Filesystem, contracts.Read, read), "read ")
	}
	for _, unread := range []string{"tmp/scratch", "absent"} {
		p.expect(cell.Upheld, c, never(contracts.Filesystem, contracts.Read, unread), "")
	}
}

func TestARefusedWriteIsNoPositive(t *testing.T) {
	p := newProject(t)
	c := p.shell("echo >absent/report || true")
	wrote := contracts.Effect{Dimension: contracts.Filesystem, Kind: contracts.Positive, Access: contracts.Write, Match: []string{"absent/report"}}
	p.expect(cell.Undecided, c, wrote, "never observed")
}

func TestNoEventIsLostAmongThreads(t *testing.T) {
	p := newProject(t)
	expectChurn(p, p.act("files", "1000", "4"), 1000)
}

func expectChurn(p project, c cell.Capture, files int) {
	p.expect(cell.Upheld, c, writesInTmp, "")
	counts := map[contracts.Access]int{}
	for _, event := range c.Events {
		if matched, _ := filepath.Match("?-*", filepath.Base(event.Value)); matched {
			counts[event.Access]++
		}
	}
	assert.Equal(p, map[contracts.Access]int{contracts.Read: files, contracts.Write: files}, counts)
}
