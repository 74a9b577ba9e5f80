package git

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"os/exec"
	"sync"
)

// Batch is a git command that answers requests on its standard input, such as
// cat-file --batch. It starts at the first request, and is safe for concurrent use.
type Batch struct {
	repo *Repo
	args []string
	env  []string

	mu     sync.Mutex
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
	stderr bytes.Buffer
}

// Batch prepares a batch command, with env added to its variables.
func (r *Repo) Batch(env []string, args ...string) *Batch {
	return &Batch{repo: r, args: args, env: append(env, "GIT_FLUSH=1")}
}

// Exchange sends request and lets read consume the whole reply. After an
// error, the next request gets a new process.
func (b *Batch) Exchange(request string, read func(*bufio.Reader) error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cmd == nil {
		if err := b.start(); err != nil {
			return describe(nil, err, nil)
		}
	}
	// Git replies while it reads, so a long request would fill both pipes.
	// If the write fails git has gone, and read says so.
	go io.WriteString(b.stdin, request) //nolint:errcheck // see above
	if err := read(b.stdout); err != nil {
		return cmp.Or(b.stop(), err)
	}
	return nil
}

// Close ends the process, if one was started.
func (b *Batch) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cmd != nil {
		_ = b.stop() // every reply was read; check-ignore exits 1 if nothing was ignored
	}
}

func (b *Batch) start() error {
	cmd := b.repo.Command(b.args...)
	cmd.Env = append(cmd.Env, b.env...)
	b.stderr.Reset()
	cmd.Stderr = &b.stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	b.cmd, b.stdin, b.stdout = cmd, stdin, bufio.NewReader(stdout)
	return nil
}

func (b *Batch) stop() error {
	cmd := b.cmd
	b.cmd = nil
	b.stdin.Close()
	_, _ = io.Copy(io.Discard, b.stdout)
	return describe(cmd, cmd.Wait(), &b.stderr)
}
