package render

import (
	"bufio"
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"claude-foundation/internal/render/explain"
	"claude-foundation/internal/render/plain"
	"claude-foundation/internal/work/run"
	"claude-foundation/providers"
)

const (
	frameTime = 100 * time.Millisecond
	// mutantsEvery is how often a log says how far mutation has come.
	mutantsEvery = 10 * time.Second
)

// Progress shows a proof's events as they come: on a terminal as a live line for
// each provider, elsewhere as a log. Until the first event it does nothing at all.
type Progress struct {
	// printer writes to screen, which is flushed once a frame so that nothing flickers.
	printer *Printer
	screen  *bufio.Writer
	verbose bool

	mu     sync.Mutex
	active []*activity
	// passed describes each provider that has passed. On a terminal they share one line.
	passed []painted
	// nameWidth aligns the lines, and drawn counts the live ones on the screen.
	nameWidth, drawn int
	timer            *time.Timer
}

// activity is a provider, or setup, that has not ended.
type activity struct {
	name string
	// latest is the event that says what it is doing now.
	latest run.Event
	since  time.Time
	log    follower
	tests  int
	// mutants says how many of them have been tried, and logged counts the times that it was printed.
	mutants string
	logged  int
}

// NewProgress starts a display. verbose streams each command's output.
func NewProgress(p *Printer, verbose bool) *Progress {
	buffered := *p
	screen := bufio.NewWriterSize(p.out, 16<<10)
	buffered.out = screen
	return &Progress{printer: &buffered, screen: screen, verbose: verbose}
}

func (p *Progress) live() bool { return p.printer.width > 0 }

// Report shows one event.
func (p *Progress) Report(e run.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.frame(func() {
		switch e.Kind {
		case run.Warned:
			p.printer.Text(e.Detail)
		case run.StillFailing:
			p.printer.line("%s: failed last time, and no edit has touched it: %s", e.Name, e.Detail)
		default:
			p.note(p.activity(strings.TrimSpace(e.Name+" "+e.Purpose)), e)
		}
	})
	if p.timer == nil && (p.live() || p.verbose || e.Mutates) {
		p.timer = time.AfterFunc(frameTime, p.tick)
	}
}

func (p *Progress) activity(name string) *activity {
	if i := slices.IndexFunc(p.active, func(a *activity) bool { return a.name == name }); i >= 0 {
		return p.active[i]
	}
	p.nameWidth = max(p.nameWidth, min(sprint("%s", name).width(), 32))
	p.active = append(p.active, &activity{name: name})
	return p.active[len(p.active)-1]
}

func (p *Progress) note(a *activity, e run.Event) {
	p.follow(a, true)
	mutated := a.latest.Mutates
	a.latest, a.log = e, follower{path: e.Log}
	switch e.Kind {
	case run.Waiting:
		p.log(a, "waiting for "+e.Detail)
	case run.Started:
		a.since, a.tests = time.Now(), 0
		p.log(a, explain.Join(", ", "running", usually(e.Usual)))
		// No event ends a wait for the checkout. It is over when anything starts.
		p.active = slices.DeleteFunc(p.active, func(other *activity) bool {
			return other.latest.Name == "checkout" && other.latest.Kind == run.Waiting
		})
	case run.Finished:
		word := string(e.Result.Status)
		if e.Purpose != "" || mutated && e.Result.Status == providers.Fail {
			word = "ran" // Whether a failure on another tree matters, or a mutant that survives, is for the gate to say.
		}
		detail := explain.Join("; ", explain.Tests(e.Tests), explain.Units(e.Units))
		p.end(a, word, explain.Duration(e.Duration), detail)
		for _, why := range explain.WhyUnitsRan(e.Units) {
			p.printer.line("  %s", p.printer.paint(faint, why))
		}
	case run.Reused:
		p.end(a, "reused", "", "")
	case run.Skipped:
		p.end(a, "skipped", "", e.Detail)
	}
}

func usually(took time.Duration) string {
	if took == 0 {
		return ""
	}
	return "last time " + explain.Duration(took)
}

// log says what a live line would show.
func (p *Progress) log(a *activity, text string) {
	if !p.live() {
		p.printer.line("%s: %s", a.name, text)
	}
}

func (p *Progress) end(a *activity, word, took, detail string) {
	p.active = slices.DeleteFunc(p.active, func(other *activity) bool { return other == a })
	outcome := explain.Join(" in ", word, took)
	if !p.live() {
		p.log(a, explain.Join(", ", outcome, detail))
		return
	}
	out := p.printer
	if word == "reused" {
		return // The verdict names it.
	}
	if word == string(providers.Pass) {
		p.passed = append(p.passed, sprint("%s %s", a.name, out.paint(faint, "("+explain.Join(" in ", detail, took)+")")))
		return
	}
	symbol, colour := look(word)
	lead := out.paint(colour, symbol) + " " + sprint("%s", a.name).pad(p.nameWidth) + "  "
	out.prose(lead, explain.Join("  ", out.paint(colour, outcome), out.paint(faint, detail)))
}

// follow counts the tests in what a command has newly written, and streams it if asked to.
func (p *Progress) follow(a *activity, ended bool) {
	if a.log.path == "" || !p.verbose && (ended || !p.live() && !a.latest.Mutates) {
		return
	}
	a.log.read(ended, func(lines []byte) {
		a.tests += providers.TestsSoFar(lines)
		if a.latest.Mutates {
			a.mutants = cmp.Or(providers.MutantsSoFar(lines), a.mutants)
		}
		if p.verbose {
			for _, line := range plain.Output(cmp.Or(a.latest.Paths, strings.NewReplacer()).Replace(string(lines))) {
				p.printer.line("%s %s", p.printer.paint(faint, a.name+" │"), line)
			}
		}
	})
}

func (p *Progress) tick() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	p.frame(func() {
		for _, a := range p.active {
			p.follow(a, false)
			if due := int(time.Since(a.since) / mutantsEvery); a.mutants != "" && due > a.logged {
				a.logged = due
				p.log(a, a.mutants)
			}
		}
	})
	p.timer.Reset(frameTime)
}

// Close ends the display, and leaves only the lines of what has ended.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	p.timer.Stop()
	p.timer, p.active = nil, nil
	p.frame(func() {
		othersShown := p.printer.started
		if len(p.passed) > 0 {
			p.printer.clipped(p.passedLine())
			p.passed = nil
		}
		if p.live() && othersShown {
			p.printer.line("")
		}
	})
}
