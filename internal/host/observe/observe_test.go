//go:build linux && (amd64 || arm64)

package observe

import (
	"bufio"
	"debug/elf"
	"encoding/binary"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"claude-foundation/contracts"
	"claude-foundation/internal/effects/capture"
	"claude-foundation/internal/effects/cell"
)

func exitOf(cmd *exec.Cmd) int {
	_ = cmd.Run()
	return cmd.ProcessState.ExitCode()
}

func TestTheCommandKeepsItsStreamsAndExitCode(t *testing.T) {
	p := newProject(t)
	cmd := p.observer("sh", "-c", `cat; echo "$TOOL"; exit 3`)
	cmd.Stdin = strings.NewReader("input ")
	output, _ := cmd.Output()
	assert.Equal(t, "input "+tool+"\n", string(output))
	assert.Equal(t, 3, cmd.ProcessState.ExitCode())
	assert.Equal(t, 128+9, exitOf(p.observer("sh", "-c", "kill -9 $$")))
}

func TestACommandThatNeverStartsLeavesNoOldCapture(t *testing.T) {
	p := newProject(t)
	p.observe("true")
	assert.Equal(t, exitNotFound, exitOf(p.observer("no-such-program")))
	_, err := capture.ReadOwn(p.archive)
	assert.Error(t, err)
}

func TestSignalsReachTheCommand(t *testing.T) {
	p := newProject(t)
	cmd := p.observer("sh", "-c", "echo ready; exec sleep 30")
	output := value(cmd.StdoutPipe())
	require.NoError(t, cmd.Start())
	value(bufio.NewReader(output).ReadString('\n'))
	require.NoError(t, cmd.Process.Signal(unix.SIGTERM))
	require.Error(t, cmd.Wait())
	assert.Equal(t, 128+int(unix.SIGTERM), cmd.ProcessState.ExitCode())
	p.expect(cell.Upheld, p.capture(), noNetwork, "")
}

func TestABackgroundChildBlocksNegatives(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	c := p.shell("sleep 30 >/dev/null 2>&1 & printf $! >tmp/pid")
	require.NoError(t, unix.Kill(value(strconv.Atoi(string(value(os.ReadFile(p.root+"/tmp/pid"))))), unix.SIGKILL))
	p.expect(cell.Undecided, c, noNetwork, "a background process was still running")
}

func TestWithoutCaptureTheCommandStillRuns(t *testing.T) {
	p := newProject(t)
	outer := p.observe(tool, "observe", "tmp/inner.tar.gz", "touch", "made")
	inner := value(capture.ReadOwn(p.root + "/tmp/inner.tar.gz"))
	p.expect(cell.Undecided, inner, noNetwork, "not_applicable")
	p.expect(cell.Violated, outer, writesInTmp, "made")
	assert.FileExists(t, p.root+"/made")
}

func TestOnlyOurOwnReaderBelievesTheDescriptors(t *testing.T) {
	p := newProject(t)
	p.expect(cell.Upheld, p.observe("true"), noNetwork, "")
	p.expect(cell.Undecided, value(capture.Read(p.archive)), noNetwork, "coverage gate")
}

func TestWhatCannotBeReadClipsTheCapture(t *testing.T) {
	const badPointer = 1
	acts := [][]string{{"undumpable"}, callArgs(unix.SYS_OPENAT, unix.AT_FDCWD, badPointer)}
	for _, remaps := range []int{
		unix.SYS_CHROOT, unix.SYS_PIVOT_ROOT, unix.SYS_SETNS, unix.SYS_MOUNT, unix.SYS_UMOUNT2,
		unix.SYS_MOVE_MOUNT, unix.SYS_FSMOUNT, unix.SYS_OPEN_TREE, unix.SYS_OPEN_TREE_ATTR,
	} {
		acts = append(acts, callArgs(remaps, -1, badPointer))
	}
	for _, act := range acts {
		p := newProject(t)
		p.expect(cell.Undecided, p.act(act...), noNetwork, "the capture is clipped")
	}
}

func TestAFullJournalClipsTheCapture(t *testing.T) {
	seen := newJournal()
	seen.bytes = maxJournalBytes
	seen.add(cell.Event{Dimension: contracts.Network, Value: "127.0.0.1:80"})
	project{TB: t}.expect(cell.Undecided, seen.capture(), noNetwork, "too many distinct events")
}

func TestCallsThatGoRoundTheObserverAreRefused(t *testing.T) {
	p := newProject(t)
	for _, number := range []int{
		unix.SYS_IO_URING_SETUP, unix.SYS_OPEN_BY_HANDLE_AT,
		unix.SYS_PIDFD_GETFD, unix.SYS_FANOTIFY_INIT, unix.SYS_ACCT, unix.SYS_SWAPON, unix.SYS_QUOTACTL, unix.SYS_QUOTACTL_FD, unix.SYS_BPF,
	} {
		output := value(p.observer(append([]string{tool, "act"}, callArgs(number, -1)...)...).Output())
		assert.Equal(t, "ENOSYS", string(output), "call %d", number)
	}
}

// A kernel may lack these calls anyway, so only the filter itself can show that it reports them.
func TestTheFilterReportsTablesAndCallsThatItDoesNotKnow(t *testing.T) {
	machine := value(bpf.NewVM(filter(nil)))
	action := func(arch, number uint32) uint32 {
		data := make([]byte, 64)
		binary.BigEndian.PutUint32(data[numberOffset:], number) // this machine loads in network order
		binary.BigEndian.PutUint32(data[archOffset:], arch)
		return uint32(value(machine.Run(data)))
	}
	assert.EqualValues(t, allow, action(nativeArch, unix.SYS_READ))
	assert.EqualValues(t, notify, action(unix.AUDIT_ARCH_ARM, unix.SYS_READ))
	assert.EqualValues(t, notify, action(nativeArch, x32Calls|unix.SYS_OPENAT))
	assert.EqualValues(t, notify, action(nativeArch, newestCall+1))
}

func TestNoCoreIsDumped(t *testing.T) {
	assert.Equal(t, "0\n", string(value(newProject(t).observer("sh", "-c", "ulimit -Hc").Output())))
}

func TestProgramsAreSeen(t *testing.T) {
	p := newProject(t)
	p.file("bin/migrate", "#! ./bin/interpreter -x\n")
	p.file("bin/interpreter", "#!/bin/sh\n")
	must(os.Symlink("migrate", filepath.Join(p.root, "bin/alias")))
	c := p.observe("env", "PATH=absent:bin", "alias")
	for _, program := range []string{"alias", "**/migrate", "bin/interpreter", "/bin/sh"} {
		p.expect(cell.Violated, c, never(contracts.Process, "", program), "ran ")
	}
	p.expect(cell.Upheld, c, never(contracts.Process, "", "absent/alias"), "")
	assert.ElementsMatch(t, []string{tool, "/memfd:program", value(filepath.EvalSymlinks("/bin/sh"))}, p.act("memfd").Surface.Programs)
}

func TestProgramsStartedWithoutExecAreBlindSpots(t *testing.T) {
	p := newProject(t)
	noCurl := never(contracts.Process, "", "curl")
	p.file("plain", "true\n")
	p.expect(cell.Undecided, p.shell("./plain"), noCurl, "binfmt_misc")

	shell := value(elf.Open("/bin/sh"))
	defer shell.Close()
	section := shell.Section(".interp")
	if section == nil {
		t.Skip("the shell is linked statically")
	}
	loader := unix.ByteSliceToString(value(io.ReadAll(section.Open())))
	p.expect(cell.Undecided, p.observe(loader, "/bin/sh", "-c", ":"), noCurl, "dynamic loader")
	p.expect(cell.Violated, p.shell(":"), never(contracts.Filesystem, contracts.Read, loader), "read ")
}
