//go:build linux && (amd64 || arm64)

package observe

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// runners holds the processes in which a test runner started, and those in which one was met.
type runners struct {
	started []runnerStart
	// met has the processes that met a runner, and aboveMet their ancestors.
	met, aboveMet map[int]bool
}

type runnerStart struct {
	name string
	// lineage is its process, and then that one's ancestors.
	lineage []int
}

func (r *runners) noteStart(name string, thread int) {
	if name != "" {
		r.started = append(r.started, runnerStart{name, lineageOf(thread)})
	}
}

func (r *runners) noteMeeting(thread int) {
	if r.met == nil {
		r.met, r.aboveMet = map[int]bool{}, map[int]bool{}
	}
	lineage := lineageOf(thread)
	r.met[lineage[0]] = true
	for _, process := range lineage[1:] {
		r.aboveMet[process] = true
	}
}

// unmet names the first runner that was not met, and that no met runner's test started.
func (r *runners) unmet() string {
	for _, start := range r.started {
		isMet := r.aboveMet[start.lineage[0]] || slices.ContainsFunc(start.lineage, func(id int) bool { return r.met[id] })
		if !isMet {
			return start.name
		}
	}
	return ""
}

// lineageOf lists a thread's process, and its ancestors below the observer.
func lineageOf(thread int) []int {
	process, parent := idsOf(thread)
	lineage := []int{process}
	for parent > 1 && parent != os.Getpid() {
		lineage = append(lineage, parent)
		_, parent = idsOf(parent)
	}
	return lineage
}

// idsOf gives zeros for a thread that has ended.
func idsOf(thread int) (process, parent int) {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(thread) + "/status")
	field := func(name string) int {
		_, rest, _ := strings.Cut(string(status), "\n"+name+":\t")
		digits, _, _ := strings.Cut(rest, "\n")
		id, _ := strconv.Atoi(digits)
		return id
	}
	return field("Tgid"), field("PPid")
}
