package trial

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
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
	// Time is by the clock, and CPU is the processor's.
	Time, CPU time.Duration
	// Memory is resident bytes.
	Memory int64
}

func (u Usage) exceeds(limit Usage) bool {
	over := func(used, most int64) bool { return most > 0 && used > most }
	return over(int64(u.Time), int64(limit.Time)) || over(int64(u.CPU), int64(limit.CPU)) || over(u.Memory, limit.Memory)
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
			ended.CPU = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			return ended, nil
		case <-ticker.C:
			used := usageOf(cmd.Process.Pid)
			used.Time = time.Since(start)
			ended.Memory = max(ended.Memory, used.Memory)
			if used.exceeds(limit) {
				ended.Stopped = true
				proc.KillGroup(cmd.Process)
			}
		}
	}
}

// usageOf is zero on a system with no /proc.
func usageOf(pid int) Usage {
	// The line is "pid (name) state ...", and the name may hold anything. The fields are numbered as in proc(5).
	const state, userTicks, systemTicks, residentPages = 3, 14, 15, 24
	const tick = 10 * time.Millisecond
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= residentPages-state {
		return Usage{}
	}
	field := func(number int) int64 {
		value, _ := strconv.ParseInt(string(fields[number-state]), 10, 64)
		return value
	}
	return Usage{
		CPU:    time.Duration(field(userTicks)+field(systemTicks)) * tick,
		Memory: field(residentPages) * int64(os.Getpagesize()),
	}
}
