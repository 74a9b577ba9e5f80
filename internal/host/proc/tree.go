package proc

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"time"

	"claude-foundation/internal/host/observe"
)

// grace is how long a process has between being asked to end and being killed.
const grace = 2 * time.Second

// processTree is every process below a supervisor.
type processTree struct {
	mu sync.Mutex
	// awaited are the children whose exit status an exec.Cmd will collect.
	awaited map[int]bool
}

// run starts a child, unless the command is already over, and waits for it.
func (t *processTree) run(ctx context.Context, observer *observe.Observer, cmd *exec.Cmd) (*os.ProcessState, error) {
	if err := t.start(ctx, observer, cmd); err != nil {
		return nil, err
	}
	err := cmd.Wait()
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.awaited, cmd.Process.Pid)
	if cmd.ProcessState == nil {
		return nil, err
	}
	return cmd.ProcessState, nil
}

func (t *processTree) start(ctx context.Context, observer *observe.Observer, cmd *exec.Cmd) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := prepare(cmd); err != nil {
		return err
	}
	var err error
	observer.Do(func() { err = cmd.Start() })
	if err != nil {
		return err
	}
	if t.awaited == nil {
		t.awaited = map[int]bool{}
	}
	t.awaited[cmd.Process.Pid] = true
	return nil
}

// end asks every process to stop, and kills those still there after the grace.
// The context given to run must be done, so that no child starts meanwhile.
func (t *processTree) end() {
	t.mu.Lock()
	defer t.mu.Unlock()
	started := time.Now()
	// Only those present now are asked: a later one may be part of their clean-up.
	living := survivors()
	for _, pid := range living {
		terminate(pid)
	}
	// A process of another user, or stuck in the kernel, cannot be waited out.
	pause := time.Millisecond
	for len(living) > 0 && time.Since(started) < 3*grace {
		time.Sleep(pause)
		pause = min(2*pause, 50*time.Millisecond)
		living = survivors()
		if time.Since(started) >= grace {
			for _, pid := range living {
				kill(pid)
			}
		}
	}
}
