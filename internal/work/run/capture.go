package run

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"claude-foundation/internal/effects/capture"
	"claude-foundation/internal/effects/cell"
	"claude-foundation/internal/host/proc"
)

// readCapture takes in the record of the run's effects, if the provider asks for one.
func (a *attempt) readCapture() {
	p := a.job.Provider
	if len(a.commands) == 0 || !p.Observe && p.Archive == "" {
		return
	}
	last := a.commands[len(a.commands)-1]
	var seen cell.Capture
	var err error
	switch {
	case p.Observe:
		seen, err = capture.ReadOwn(last.capture)
	case last.capture == "":
		err = fmt.Errorf("this run wrote no capture at %s", p.Archive)
	default:
		seen, err = capture.Read(last.capture)
	}
	if err != nil {
		a.seen.NoCapture = err.Error()
		return
	}
	maskCapture(&seen, last.secrets)
	a.seen.Capture = &seen
	// The kernel reports real paths.
	a.seen.CaptureRoot, _ = filepath.EvalSymlinks(last.root)
}

// maskCapture hides secrets in the paths, addresses and programs of a capture.
func maskCapture(c *cell.Capture, secrets []string) {
	if len(secrets) == 0 {
		return
	}
	mask := func(value *string) {
		var masked strings.Builder
		w := proc.Mask(&masked, secrets)
		_, _ = io.WriteString(w, *value) // A builder takes every write.
		_ = w.Close()
		*value = masked.String()
	}
	lists := [][]string{c.Surface.Paths, c.Surface.Endpoints, c.Surface.Programs}
	for i := range c.Events {
		mask(&c.Events[i].Value)
		lists = append(lists, c.Events[i].Aliases)
	}
	for _, list := range lists {
		for i := range list {
			mask(&list[i])
		}
	}
}
