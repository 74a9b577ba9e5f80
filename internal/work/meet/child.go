package meet

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"claude-foundation/providers/runner"
)

// eventFile is the file of one runner that a wrapper meets. A write that fails leaves it without an end.
type eventFile struct {
	path   string
	writer *bufio.Writer
}

// startEvents makes the file. Names sort by the time of their start.
func startEvents(folder, name, dir string) (*eventFile, error) {
	path := filepath.Join(folder, fmt.Sprintf("%d-%s-%d.jsonl", time.Now().UnixNano(), name, os.Getpid()))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	f := &eventFile{path, bufio.NewWriter(file)}
	f.emit(runner.Event{Kind: runner.Start, Runner: name, Dir: dir})
	return f, nil
}

func (f *eventFile) emit(event runner.Event) {
	_ = json.MarshalWrite(f.writer, event, jsontext.AllowInvalidUTF8(true), json.OmitZeroStructFields(true))
	_ = f.writer.WriteByte('\n')
	if event.Kind == runner.Start || event.Kind == runner.End {
		_ = f.writer.Flush()
	}
}

func (f *eventFile) end(events []runner.Event) {
	for _, event := range events {
		f.emit(event)
	}
	f.emit(runner.Event{Kind: runner.End})
}

// letPass tells the observer that this process starts test binaries, and is not to be met.
func letPass(folder string) {
	_ = os.WriteFile(filepath.Join(folder, runner.Unreported), nil, 0o600) // without it, the run is inconclusive
}

// command is a child with this process's streams.
func command(argv []string, env runner.Env) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = env.List()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	// A process that a test leaves behind may hold a pipe open.
	cmd.WaitDelay = time.Second
	return cmd
}

// runChild hands this process's signals on to the child, and returns its exit code as a shell would.
func runChild(cmd *exec.Cmd) int {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return cannotExecute
	}
	go func() {
		for received := range signals {
			_ = cmd.Process.Signal(received)
		}
	}()
	ended, failed := errors.AsType[*exec.ExitError](cmd.Wait())
	if !failed {
		return 0
	}
	if status, is := ended.Sys().(syscall.WaitStatus); is && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return ended.ExitCode()
}

// runReading is runChild, with a copy of the child's stdout going to read.
func runReading(cmd *exec.Cmd, read func(io.Reader)) int {
	stream, pipe := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		read(stream)
		_, _ = io.Copy(io.Discard, stream)
	}()
	cmd.Stdout = io.MultiWriter(cmd.Stdout, pipe)
	exit := runChild(cmd)
	pipe.Close()
	<-done
	return exit
}

// keepErrors copies the child's stderr, and returns a function that gives its last megabyte.
func keepErrors(cmd *exec.Cmd) func() string {
	var kept lastBytes
	cmd.Stderr = io.MultiWriter(cmd.Stderr, &kept)
	return func() string { return string(kept) }
}

type lastBytes []byte

func (b *lastBytes) Write(data []byte) (int, error) {
	const limit = 1 << 20
	*b = append(*b, data...)
	*b = (*b)[max(0, len(*b)-limit):]
	return len(data), nil
}
