package proc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"claude-foundation/providers/runner"
)

// What is kept of a command's output.
const (
	logHead   = 16 << 20
	logTail   = 1 << 20
	maxStdout = 4 << 30
)

// output carries a command's streams, masked, into its files.
type output struct {
	stdout, stderr *os.File

	readers, writers []*os.File
	files            []io.Closer
	copies           errgroup.Group
}

// openOutput calls failed as soon as something cannot be written.
func openOutput(s Spec, failed func(error)) (_ *output, err error) {
	o := &output{}
	defer func() {
		if err != nil {
			_ = o.close() // the first error says it all
		}
	}()
	log := io.Discard
	if s.Log != "" {
		file, err := create(s.Log)
		if err != nil {
			return nil, err
		}
		clipped := &clippedLog{file: file, headRoom: logHead, tailSize: logTail}
		log = clipped
		o.files = append(o.files, clipped)
	}
	o.stderr, err = o.pipeTo(log, s.Secrets, failed)
	if err != nil {
		return nil, err
	}
	if s.Stdout == "" {
		o.stdout = o.stderr // one pipe keeps the two in their exact order
		return o, nil
	}
	file, err := create(s.Stdout)
	if err != nil {
		return nil, err
	}
	o.files = append(o.files, file)
	o.stdout, err = o.pipeTo(io.MultiWriter(&limited{file, maxStdout}, log), s.Secrets, failed)
	return o, err
}

func create(name string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}

func (o *output) pipeTo(destination io.Writer, secrets []string, failed func(error)) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	// The mode tells a runner that its output goes to the log. If it cannot be set, the runner skips no test.
	_ = w.Chmod(runner.LogPipeMode)
	o.readers = append(o.readers, r)
	o.writers = append(o.writers, w)
	o.copies.Go(func() error {
		defer r.Close()
		masked := Mask(destination, secrets)
		_, err := io.Copy(masked, r)
		if err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
			err = masked.Close()
		}
		if err != nil {
			failed(err)
		}
		return err
	})
	return w, nil
}

// close stores what is still in the pipes, once the processes have ended.
func (o *output) close() error {
	for i, w := range o.writers {
		// Something outside the tree may have been handed the pipe, and never
		// close it. Windows has no deadlines, but nothing leaves a job there.
		_ = o.readers[i].SetReadDeadline(time.Now().Add(grace))
		w.Close()
	}
	err := o.copies.Wait()
	for _, file := range o.files {
		err = cmp.Or(err, file.Close())
	}
	return err
}

// limited refuses what would not fit: a report cut short must not look whole.
type limited struct {
	io.Writer
	room int64
}

func (l *limited) Write(p []byte) (int, error) {
	l.room -= int64(len(p))
	if l.room < 0 {
		return 0, fmt.Errorf("stdout is over the limit of %d GiB", maxStdout>>30)
	}
	return l.Writer.Write(p)
}

// clippedLog writes the head of the output as it comes, and its tail on Close.
type clippedLog struct {
	mu                 sync.Mutex
	file               io.WriteCloser
	headRoom, tailSize int
	tail               []byte
	dropped            int64
}

func (l *clippedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	n := min(len(p), l.headRoom)
	if n > 0 {
		l.headRoom -= n
		if _, err := l.file.Write(p[:n]); err != nil {
			return 0, err
		}
	}
	l.tail = append(l.tail, p[n:]...)
	if len(l.tail) > 2*l.tailSize {
		l.trim()
	}
	return len(p), nil
}

func (l *clippedLog) trim() {
	excess := max(len(l.tail)-l.tailSize, 0)
	l.dropped += int64(excess)
	l.tail = append(l.tail[:0], l.tail[excess:]...)
}

func (l *clippedLog) Close() error {
	l.trim()
	if l.dropped > 0 {
		l.tail = append(fmt.Appendf(nil, "\n[%d bytes left out]\n", l.dropped), l.tail...)
	}
	if len(l.tail) == 0 {
		return l.file.Close()
	}
	_, err := l.file.Write(l.tail)
	return errors.Join(err, l.file.Close())
}
