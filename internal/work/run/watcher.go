package run

import (
	"sync"
	"time"

	"claude-foundation/internal/repo/tree"
	"claude-foundation/internal/work/plan"
)

// patience is how long a finished job waits for others, to share one look with them.
const patience = 300 * time.Millisecond

// watcher tells what has happened to the files since the proof began. Jobs that
// end close together share a look, so many quick ones cost one walk of the tree.
type watcher struct {
	trees *tree.Loader
	plan  *plan.Plan
	// planned is the content that the files should keep, and start their state when the jobs began.
	planned *tree.Tree
	start   *tree.Snapshot
	// looking keeps looks in order.
	looking sync.Mutex

	mu sync.Mutex
	// running counts the jobs at work, and begun those that ever were.
	running, begun int
	next, last     *look
}

// look is the state of the files at some time after it was asked for.
type look struct {
	done chan struct{}
	err  error
	// changes are the differences from the planned tree, apart from new outputs.
	changes []tree.Change
	// touched are the files that were written to, even if to no effect.
	touched []string
	// quiet is true if no provider was at work, so that nothing seen is temporary.
	quiet bool
}

func (r *runner) newWatcher() (w *watcher, err error) {
	if !r.home.clean() {
		return &watcher{trees: r.Trees, plan: r.Plan, planned: r.Plan.Tree, start: r.Work}, nil
	}
	// A file committed against its own attributes is never on disk as it is in the commit.
	w = &watcher{trees: r.home.trees, plan: r.Plan}
	if err = w.restart(); err == nil {
		w.planned = w.start.Tree
	}
	return w, err
}

// restart forgets which files have been written to, though not to what effect.
func (w *watcher) restart() (err error) {
	w.start, err = w.trees.Work()
	return err
}

// busy counts a job as at work until the returned function is called.
func (w *watcher) busy() (idle func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running++
	w.begun++
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.running--
	}
}

func (w *watcher) look() *look {
	w.mu.Lock()
	l := w.next
	if l == nil {
		l = &look{done: make(chan struct{})}
		w.next = l
	}
	idle := w.running == 0
	w.mu.Unlock()

	if !idle {
		select {
		case <-l.done:
		case <-time.After(patience):
		}
	}
	w.take(l)
	<-l.done
	return l
}

// take fills in a look, unless another job has begun to.
func (w *watcher) take(l *look) {
	w.looking.Lock()
	defer w.looking.Unlock()
	w.mu.Lock()
	if w.next != l {
		w.mu.Unlock()
		return
	}
	running, begun := w.running, w.begun
	w.next = nil
	w.mu.Unlock()

	l.changes, l.touched, l.err = w.compare()

	w.mu.Lock()
	l.quiet, w.last = running == 0 && begun == w.begun, l
	w.mu.Unlock()
	close(l.done)
}

func (w *watcher) compare() (changes []tree.Change, touched []string, err error) {
	now, err := w.trees.Work()
	if err != nil {
		return nil, nil, err
	}
	all, err := tree.Diff(w.planned, now.Tree)
	for _, change := range all {
		if change.Kind != tree.Added || !w.plan.IsOutput(change.Path) {
			changes = append(changes, change)
		}
	}
	for _, file := range now.TouchedSince(w.start) {
		if !w.plan.IsOutput(file) {
			touched = append(touched, file)
		}
	}
	return changes, touched, err
}

func (w *watcher) moved() bool { return w.last != nil && len(w.last.changes) > 0 }
