package proc

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// On macOS orphans go to launchd, and are recognised by their process group.
func adoptOrphans() error         { return nil }
func (*processTree) reapOrphans() {}

func childAttributes() *syscall.SysProcAttr { return nil }

// survivors lists the other members of the process group and their descendants.
func survivors() []int {
	const zombie = 5
	self := os.Getpid()
	children := map[int][]int{}
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, p := range processes {
		pid, parent := int(p.Proc.P_pid), int(p.Eproc.Ppid)
		if int(p.Eproc.Pgid) == self {
			parent = self
		}
		if pid != self && p.Proc.P_stat != zombie {
			children[parent] = append(children[parent], pid)
		}
	}
	return descendants(children, self)
}
