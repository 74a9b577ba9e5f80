package proc

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

// Pool runs commands, reusing idle supervisors. The zero value is ready, and it
// is safe for concurrent use.
type Pool struct {
	// Occupies, if set, is a file that each supervisor holds a shared lock on. It
	// tells others when the commands of a killed program have ended.
	Occupies string

	mu sync.Mutex
	// idle has a function for each supervisor that has nothing to do. It waits until that one has started.
	idle []func() (*supervisor, error)
}

// WarmUp starts supervisors in the background, for commands that are about to be run.
func (p *Pool) WarmUp(count int) {
	for range count {
		started := sync.OnceValues(func() (*supervisor, error) { return startSupervisor(p.Occupies) })
		p.put(started)
		go func() { _, _ = started() }() // whoever takes it hears of an error
	}
}

var finished atomic.Uint64

// Finished counts the calls of [Pool.Run] that have ended in this program.
// What was learned of the machine at a lower count may no longer be true.
func Finished() uint64 { return finished.Load() }

// Run returns once the command and everything that it started have ended.
func (p *Pool) Run(ctx context.Context, s Spec) Result {
	defer finished.Add(1)
	return p.run(ctx, s)
}

// maxAnswer bounds what [Pool.Ask] reads into memory.
const maxAnswer = 1 << 20

// Ask runs a command that changes nothing, such as a version probe. It returns
// what the command printed: its stdout or, if that is empty, its stderr.
func (p *Pool) Ask(ctx context.Context, s Spec) (string, Result) {
	dir, err := os.MkdirTemp("", "foundation-probe-")
	if err != nil {
		return "", aborted(unwritable(err))
	}
	defer os.RemoveAll(dir)
	s.Stdout, s.Log = filepath.Join(dir, "stdout"), filepath.Join(dir, "log")
	result := p.run(ctx, s)
	if answer := head(s.Stdout); answer != "" {
		return answer, result
	}
	return head(s.Log), result
}

func head(name string) string {
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxAnswer))
	return string(text)
}

func (p *Pool) run(ctx context.Context, s Spec) Result {
	if ctx.Err() != nil {
		return aborted(Interrupted)
	}
	sv, err := p.take()
	if err != nil {
		return aborted("could not start a supervisor: " + err.Error())
	}
	started := time.Now()
	result, reusable := sv.run(ctx, s)
	result.Duration = time.Since(started)
	if !reusable {
		sv.dismiss()
		return result
	}
	p.put(func() (*supervisor, error) { return sv, nil })
	return result
}

func (p *Pool) put(idle func() (*supervisor, error)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, idle)
}

func (p *Pool) take() (*supervisor, error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		idle := p.idle[last]
		p.idle = p.idle[:last]
		p.mu.Unlock()
		return idle()
	}
	p.mu.Unlock()
	return startSupervisor(p.Occupies)
}

// Close ends the idle supervisors. Call it once every Run has returned.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	var leaving sync.WaitGroup
	for _, idle := range p.idle {
		if sv, err := idle(); err == nil {
			leaving.Go(sv.dismiss)
		}
	}
	leaving.Wait()
	p.idle = nil
}
