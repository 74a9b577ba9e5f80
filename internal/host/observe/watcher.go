//go:build linux && (amd64 || arm64)

package observe

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"claude-foundation/contracts"
)

// watcher gives each system call to the recorders.
type watcher struct {
	filtered   *thread
	onHindered func(why string)
	finished   atomic.Bool

	shared       map[uint32]handler
	captureCalls map[uint32]func(capturing)
	lookups      map[uint32]func(tracing)
	// streams are the files behind the standard streams, which the caller chose.
	streams []string

	// mutex guards the rest.
	mutex sync.Mutex
	// effects and tracer are nil unless they were asked for.
	effects  *effects
	tracer   *tracer
	hindered string
	// interruptible is a program whose calls a signal can make fail.
	interruptible string
	current       call
	buffer        [pageSize]byte
}

// effects is what a capture keeps between calls.
type effects struct {
	seen *journal
	// written are the paths that the run has changed, or is about to.
	written map[string]bool
	// formerNames lets a read of a moved or linked file count as a read of the original.
	formerNames map[string][]string
	// bound holds the sockets that have an address and do not listen yet.
	bound map[socketID][]binding
}

// capturing is the recorder of one call for a capture.
type capturing struct {
	*call
	*effects
}

func startWatcher(options Options, seen *journal) (*watcher, error) {
	w := &watcher{shared: watchedCalls(), onHindered: options.Hindered}
	if options.Root != "" {
		w.tracer = newTracer(options.Root, options.WorkTree)
		w.lookups = lookups()
	}
	if options.Capture {
		if err := w.prepareCapture(seen); err != nil {
			return nil, err
		}
	}
	var err error
	w.filtered, err = startThread(w.watched())
	if err != nil {
		return nil, err
	}
	go w.filtered.listener.serve(w)
	return w, nil
}

func (w *watcher) prepareCapture(seen *journal) error {
	w.captureCalls = captureCalls()
	w.effects = &effects{
		seen:    seen,
		written: map[string]bool{}, formerNames: map[string][]string{}, bound: map[socketID][]binding{},
	}
	for fd := range 3 {
		if path, err := os.Readlink(fmt.Sprintf("/proc/self/fd/%d", fd)); err == nil {
			w.streams = append(w.streams, path)
		}
		if family, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_DOMAIN); err == nil && family != unix.AF_UNIX {
			seen.blind(contracts.Network, "a standard stream is a network socket")
		}
	}
	// A core dump is a file that the kernel writes unasked.
	return os.NewSyscallError("setrlimit", unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}))
}

// watched lists the calls that the filter must report.
func (w *watcher) watched() []uint32 {
	numbers := []uint32{unix.SYS_SECCOMP, unix.SYS_PTRACE, unix.SYS_RT_SIGACTION}
	numbers = slices.AppendSeq(numbers, maps.Keys(w.shared))
	numbers = slices.AppendSeq(numbers, maps.Keys(w.captureCalls))
	numbers = slices.AppendSeq(numbers, maps.Keys(w.lookups))
	numbers = slices.AppendSeq(numbers, maps.Keys(opaqueCalls))
	slices.Sort(numbers)
	return numbers
}

func (w *watcher) do(f func()) { w.filtered.do(f) }

// see records one call, and gives the error with which it must fail, if any.
func (w *watcher) see(n notification) (refusal unix.Errno) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.finished.Load() {
		return 0
	}
	w.current = call{watcher: w, thread: int(n.thread), args: n.args}
	c := &w.current
	if n.arch != nativeArch || n.number >= x32Calls {
		c.foreignCall()
	} else if shared := w.shared[n.number]; shared != nil {
		c.record(shared)
		c.checkPrivileges(n.number)
	} else if lookup := w.lookups[n.number]; lookup != nil {
		lookup(w.tracer.about(c))
	} else if effect := w.captureCalls[n.number]; effect != nil {
		effect(capturing{c, w.effects})
	} else {
		refusal = c.unusualCall(n.number)
	}
	// A call that cannot be read is lost, unless its caller no longer waits to make it.
	if c.err != nil && w.filtered.listener.waiting(n.id) {
		c.lose(c.err.Error())
	}
	return refusal
}

func (c *call) record(h handler) {
	if c.effects != nil {
		h(c, capturing{c, c.effects})
	}
	if c.tracer != nil {
		h(c, c.tracer.about(c))
	}
}

func (c *call) lose(why string) {
	if c.effects != nil {
		c.effects.seen.lose(why)
	}
	if c.tracer != nil {
		c.tracer.about(c).incomplete(why)
	}
}

func (w *watcher) opening(path string, flags int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.finished.Load() {
		return
	}
	c := &call{watcher: w, thread: os.Getpid()}
	c.record(func(_ *call, r recorder) { r.open(named(path), uint64(flags)) })
	if c.err != nil {
		c.lose(c.err.Error())
	}
}

// abandon notes that no more calls will be answered.
func (w *watcher) abandon(err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.finished.Load() {
		return
	}
	c := &call{watcher: w, thread: os.Getpid()}
	why := "the listener failed: " + err.Error()
	c.lose(why)
	c.hinder(why)
}

// finish hands over what was recorded: nothing is added to it afterwards.
func (w *watcher) finish() (trace *Trace, hindered string) {
	w.mutex.Lock()
	w.finished.Store(true)
	w.mutex.Unlock()
	w.filtered.end()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.effects != nil {
		w.effects.noteReceivers()
	}
	if w.tracer != nil {
		trace = w.tracer.trace()
	}
	return trace, w.hindered
}
