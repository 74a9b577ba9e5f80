package trial

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"claude-foundation/internal/host/proc"
)

// Process is a program to start, with its whole environment.
type Process struct {
	Argv []string
	Dir  string
	Env  []string
	// Suite, if set, is the one whose results depend on the files that the process uses.
	Suite *Suite `json:"-"`
}

// Usage is what a process took, or may take. As a limit, a zero field means none.
type Usage struct {
	Time time.Duration
	// Memory is resident bytes.
	Memory int64
}

// Ending is how a process ended.
type Ending struct {
	Passed bool
	// Stopped is true if it was ended for going over a limit.
	Stopped bool
	Usage
}

// With is the process with further variables, each as NAME=value.
func (p Process) With(variables ...string) Process {
	p.Env = slices.Concat(p.Env, variables)
	return p
}

const checkEvery = 20 * time.Millisecond

// Run ends the process at a limit, and leaves none of its children behind. Output may be nil.
// The error is for a process that did not start.
func (p Process) Run(limit Usage, output *os.File) (Ending, error) {
	cmd := exec.Command(p.Argv[0], p.Argv[1:]...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	if output != nil {
		cmd.Stdout, cmd.Stderr = output, output
	}
	cmd.SysProcAttr = proc.OwnGroup()
	if err := p.Suite.Do(cmd.Start); err != nil {
		return Ending{}, err
	}
	start := time.Now()
	defer proc.KillGroup(cmd.Process)
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	var ended Ending
	for {
		select {
		case err := <-exited:
			ended.Passed, ended.Time = err == nil, time.Since(start)
			return ended, nil
		case <-ticker.C:
			ended.Memory = max(ended.Memory, residentBytes(cmd.Process.Pid))
			if limit.Time > 0 && time.Since(start) > limit.Time || limit.Memory > 0 && ended.Memory > limit.Memory {
				ended.Stopped = true
				proc.KillGroup(cmd.Process)
			}
		}
	}
}

// residentBytes is zero on a system with no /proc.
func residentBytes(pid int) int64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	var size, pages int64
	_, _ = fmt.Sscan(string(text), &size, &pages)
	return pages * int64(os.Getpagesize())
}
