// Package observe records what a command's whole process tree does, without
// privileges, by seccomp user notification. It makes a [Trace] of the files that
// a run depended on, a capture of its effects, or both. It never overstates: what
// it could not see shows in each. It watches programs that are not trying to
// deceive it, and is no sandbox.
//
// A run goes through the files in this order:
//
//  1. thread.go installs the filter of filter.go on one thread, which starts the command's programs.
//  2. listener.go receives each watched call while its caller waits, and then lets it go ahead.
//  3. watcher.go finds the call in the tables of calls.go, or gives it to hindrance.go.
//  4. For a trace, tracing.go, paths.go, servers.go and units.go fill tracer.go.
//  5. For a capture, files.go, network.go and programs.go fill journal.go.
package observe

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"claude-foundation/internal/effects/capture"
)

// Options say what to record.
type Options struct {
	// Root, if set, is the folder to make a [Trace] of.
	Root string
	// WorkTree is the folder of [Trace.Strayed].
	WorkTree string
	// Capture asks for effects, as [Observer.SaveCapture] writes them. It turns
	// off core dumps for this whole process, and for good.
	Capture bool
	// Hindered, if set, is told as soon as observing may change what the command does. It must not wait.
	Hindered func(why string)
}

// Observer records one command. A process may have one at a time, and must be
// the subreaper of what it starts. A nil Observer records nothing.
type Observer struct {
	// watcher is nil where nothing can be observed.
	watcher *watcher
	seen    *journal
}

// Start begins to observe. Where that is impossible the command can still be
// run: there is then no trace, and the capture says not_applicable.
func Start(options Options) *Observer {
	o := &Observer{seen: newJournal()}
	var err error
	o.watcher, err = startWatcher(options, o.seen)
	if err != nil {
		o.seen.unavailable = err.Error()
	}
	return o
}

func (o *Observer) active() bool { return o != nil && o.watcher != nil }

// Do runs f as part of the command: its system calls, and the processes that it
// starts, are observed. Calls of Do take turns, so f must not wait for another process.
func (o *Observer) Do(f func()) {
	if !o.active() {
		f()
		return
	}
	o.watcher.do(f)
}

// Opening records that the caller is about to open an absolute path for the
// command. That cannot be left to [Observer.Do], since opening a pipe waits.
func (o *Observer) Opening(path string, flags int) {
	if o.active() {
		o.watcher.opening(path, flags)
	}
}

// Finish ends observing, once the command's processes have ended. It gives the
// trace, if there is one, and why observing may have changed the outcome, if it may.
func (o *Observer) Finish() (trace *Trace, hindered string) {
	if !o.active() {
		return nil, ""
	}
	return o.watcher.finish()
}

// SaveCapture writes the archive of a finished command.
func (o *Observer) SaveCapture(output string, argv []string, exit int) error {
	var archive bytes.Buffer
	if err := capture.Write(&archive, o.seen.capture(), capture.Run{Command: argv, Exit: exit}); err != nil {
		return err
	}
	return save(output, archive.Bytes())
}

func save(output string, archive []byte) error {
	err := os.MkdirAll(filepath.Dir(output), 0o777)
	if err == nil {
		err = os.WriteFile(output, archive, 0o666)
	}
	if err != nil {
		return fmt.Errorf("cannot write the archive: %w", err)
	}
	return nil
}
