package proc

import (
	"bytes"
	"errors"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes this process the parent of any descendant that loses its
// own, so that not even a daemon in a new session leaves the tree.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// survivors lists the descendants, after collecting those that have ended.
// With none, which is usual, it costs one system call.
func survivors() []int {
	for {
		pid, err := unix.Wait4(-1, nil, unix.WNOHANG|unix.WALL, nil)
		if errors.Is(err, unix.ECHILD) {
			return nil
		}
		if pid <= 0 {
			return descendants(childrenByParent(), os.Getpid())
		}
	}
}

// reapOrphans collects adopted processes as they end. Left as zombies, they
// would look alive to a command that waits for its daemon to stop.
func (t *processTree) reapOrphans() {
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, unix.SIGCHLD)
	for range ended {
		time.Sleep(50 * time.Millisecond) // one listing serves a burst of exits
		var zombie unix.Siginfo
		err := unix.Waitid(unix.P_ALL, 0, &zombie, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
		if err != nil || zombie.Signo == 0 {
			continue
		}
		children := childrenByParent()[os.Getpid()]
		t.mu.Lock()
		for _, pid := range children {
			if !t.awaited[pid] {
				_, _ = unix.Wait4(pid, nil, unix.WNOHANG, nil) // it may well be running still
			}
		}
		t.mu.Unlock()
	}
}

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line is "pid (name) state parent ...", and the name may hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
			parent, _ := strconv.Atoi(string(fields[1]))
			children[parent] = append(children[parent], pid)
		}
	}
	return children
}
