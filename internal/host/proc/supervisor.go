package proc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"claude-foundation/internal/host/observe"
)

// supervisor is the tool's handle on a supervising process. The one way to stop
// it is to close its stdin, so a cancelled run and a killed tool take the same path.
type supervisor struct {
	cmd     *exec.Cmd
	stdin   io.Closer
	stdout  io.Reader
	specs   *json.Encoder
	results *json.Decoder
}

func startSupervisor(occupies string) (*supervisor, error) {
	if !reexecutable {
		return nil, errors.New("proc.Main was not called")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, supervisorRole, occupies)
	cmd.Env = observe.StartingEnviron()
	cmd.SysProcAttr = supervisorAttributes()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &supervisor{cmd, stdin, stdout, json.NewEncoder(stdin), json.NewDecoder(stdout)}, nil
}

func (sv *supervisor) run(ctx context.Context, s Spec) (result Result, reusable bool) {
	disarm := context.AfterFunc(ctx, func() { sv.stdin.Close() })
	err := sendSpec(sv.specs, s)
	if err == nil {
		result, err = receiveResult(sv.results)
	}
	open := disarm()
	switch {
	case err == nil:
		// After an abort, part of a shell script may still be stuck inside it.
		// A capture turns off core dumps for good.
		return result, open && result.Aborted == "" && s.Capture == ""
	case !open:
		result = aborted(Interrupted)
	default:
		result = aborted(fmt.Sprintf("killed, with its supervisor (%v)", err))
	}
	KillGroup(sv.cmd.Process)
	return result, false
}

// dismiss returns once the supervisor has closed its stdout, the last thing that
// it does. The system takes a while longer to clear it away.
func (sv *supervisor) dismiss() {
	sv.stdin.Close()
	_, _ = io.Copy(io.Discard, sv.stdout)
	go func() { _ = sv.cmd.Wait() }() // its last result has told of any failure
}
