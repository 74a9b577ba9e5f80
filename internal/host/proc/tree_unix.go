//go:build unix

package proc

import (
	"os"
	"syscall"
)

// supervisorAttributes gives the supervisor a session of its own: it outlives a
// signal to the tool's process group, and no command can prompt on the terminal.
func supervisorAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// OwnGroup makes a child the leader of a process group, which the signals to its parent's group do not reach.
func OwnGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// KillGroup ends the leader of a process group, and all that it started.
func KillGroup(leader *os.Process) { kill(-leader.Pid) }

// A signal fails only for a process that has gone or is not ours to end.
func terminate(pid int) { _ = syscall.Kill(pid, syscall.SIGTERM) }
func kill(pid int)      { _ = syscall.Kill(pid, syscall.SIGKILL) }

// descendants lists the processes below any of the roots, given each one's children.
func descendants(children map[int][]int, roots ...int) []int {
	var found []int
	for _, root := range roots {
		below := children[root]
		delete(children, root) // a listing is no snapshot, and may hold a cycle
		found = append(append(found, below...), descendants(children, below...)...)
	}
	return found
}
