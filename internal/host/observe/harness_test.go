//go:build linux && (amd64 || arm64)

package observe

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/effects/capture"
	"claude-foundation/internal/effects/cell"
)

// tool is a copy of the test binary that any user may run. It plays the
// observer (`observe FILE CMD...`, `trace CMD...`) and the observed (`act NAME ARG...`).
var tool string

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "observe" {
		exit, err := Run(context.Background(), os.Args[2], os.Args[3:])
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		os.Exit(exit)
	}
	if len(os.Args) > 2 && os.Args[1] == "trace" {
		printTrace(os.Args[2:])
		return
	}
	if len(os.Args) > 2 && os.Args[1] == "act" {
		must(acts()[os.Args[2]](os.Args[3:]))
		return
	}
	folder := value(os.MkdirTemp("", "observe"))
	defer os.RemoveAll(folder)
	must(os.Chmod(folder, 0o755))
	tool = filepath.Join(value(filepath.EvalSymlinks(folder)), "tool")
	must(os.WriteFile(tool, value(os.ReadFile(value(os.Executable()))), 0o755))
	m.Run()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func value[T any](v T, err error) T {
	must(err)
	return v
}

const nobody = 65534

// project is a folder in which commands are observed, never as root.
type project struct {
	testing.TB
	root, archive string
}

func newProject(t testing.TB) project {
	home := value(os.MkdirTemp(filepath.Dir(tool), "project"))
	p := project{t, filepath.Join(home, "work [1]"), filepath.Join(home, "capture.tar.gz")}
	for _, name := range []string{"src/a.txt", "src/b.txt", "tmp/scratch"} {
		p.file(name, name)
	}
	must(os.Mkdir(filepath.Join(p.root, "src/empty"), 0o755))
	return p
}

func (p project) file(name, content string) {
	name = filepath.Join(p.root, name)
	require.NoError(p, os.MkdirAll(filepath.Dir(name), 0o755))
	// Another test's fork must not inherit the file while it is open for writing, or exec would refuse it.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	require.NoError(p, os.WriteFile(name, []byte(content), 0o755))
}

func (p project) command(argv ...string) *exec.Cmd {
	home := filepath.Dir(p.root)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = p.root
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TOOL=" + tool, "GOCOVERDIR=" + p.root + "/tmp", "GOPROXY=off", "GOTOOLCHAIN=local"}
	if os.Getuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		require.NoError(p, filepath.WalkDir(home, func(name string, _ fs.DirEntry, _ error) error { return os.Lchown(name, nobody, nobody) }))
	}
	return cmd
}

func (p project) observer(argv ...string) *exec.Cmd {
	return p.command(append([]string{tool, "observe", p.archive}, argv...)...)
}

func (p project) capture() cell.Capture {
	c, err := capture.ReadOwn(p.archive)
	require.NoError(p, err)
	return c
}

// observe runs a command that must succeed.
func (p project) observe(argv ...string) cell.Capture {
	p.Helper()
	output, err := p.observer(argv...).CombinedOutput()
	require.NoError(p, err, "%s", output)
	return p.capture()
}

func (p project) shell(script string) cell.Capture { return p.observe("sh", "-ec", script) }

func (p project) act(args ...string) cell.Capture {
	return p.observe(append([]string{tool, "act"}, args...)...)
}

func (p project) expect(outcome cell.Outcome, c cell.Capture, effect contracts.Effect, reason string) {
	p.Helper()
	judgement := cell.JudgeEffect(c, effect, p.root)
	require.Equal(p, outcome, judgement.Outcome, judgement.Reason)
	require.Contains(p, judgement.Reason, reason)
	if outcome == cell.Upheld {
		require.Equal(p, contracts.Strong, judgement.Cell.Strength, judgement.Reason)
	}
}

var (
	noNetwork    = contracts.Effect{Dimension: contracts.Network, Kind: contracts.BoundedNegative}
	onlyLoopback = contracts.Effect{Dimension: contracts.Network, Kind: contracts.BoundedNegative, Except: []string{"loopback"}}
	writesInTmp  = contracts.Effect{Dimension: contracts.Filesystem, Kind: contracts.Exhaustive, Access: contracts.Write, Within: []string{"tmp/**"}}
)

func never(dimension contracts.Dimension, access contracts.Access, pattern string) contracts.Effect {
	return contracts.Effect{Dimension: dimension, Kind: contracts.BoundedNegative, Access: access, Match: []string{pattern}}
}
