// Package gc bounds the store by age and size. It drops all the results for one
// content together, and never those of a branch tip or what a person recorded.
package gc

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"claude-foundation/internal/command/check"
	"claude-foundation/internal/evidence/lookup"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/repo/checkout"
	"claude-foundation/internal/repo/git"
	"claude-foundation/internal/sorted"
	"claude-foundation/internal/work/share"
)

// Limits are what the store is held to.
type Limits struct {
	Days      int
	Megabytes int64
}

// Default are the limits that apply unless others are given.
var Default = Limits{Days: 30, Megabytes: 1024}

// spareCheckouts is how many times the store's size the checkouts may take, beside the one used last.
const spareCheckouts = 4

// Result is what a collection did.
type Result struct {
	Contents  int   `json:"contentsDropped"`
	Artifacts int   `json:"artifactsDropped"`
	Freed     int64 `json:"bytesFreed"`
	Kept      int64 `json:"bytesKept"`
}

// NowAndThen collects if that was last done over a day ago and nobody is writing.
func NowAndThen(ctx context.Context, p *check.Project) {
	if !p.Store.SweptSince(time.Now().AddDate(0, 0, -1)) {
		ctx, giveUp := context.WithCancel(ctx)
		defer giveUp()
		_, _ = Collect(ctx, p, Default, giveUp) // The next proof tries again.
	}
}

// Collect drops what is past the limits, oldest first. It calls onWait if it
// has to wait for a proof to end.
func Collect(ctx context.Context, p *check.Project, limits Limits, onWait func()) (result Result, err error) {
	sweep, err := p.Store.BeginSweep(ctx, onWait)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, sweep.End()) }()
	keys, err := p.Store.Records().Keys()
	if err != nil {
		return result, err
	}
	c := &collection{
		project: p, sweep: sweep, oldest: time.Now().AddDate(0, 0, -limits.Days), maxBytes: limits.Megabytes << 20,
	}
	contents := make([]store.Entry, len(keys))
	artifacts := sweep.Artifacts()
	for i, key := range keys {
		contents[i] = sweep.Content(key)
	}
	for _, entry := range slices.Concat(contents, artifacts) {
		c.Kept += entry.Size
	}
	c.spared = sync.OnceValue(func() map[string]bool { return c.toSpare(keys) })

	// Logs are the bulk, and losing one costs no run, so they go first.
	c.Artifacts, err = c.drop(artifacts, func(string) bool { return false }, sweep.DropArtifact)
	if err != nil {
		return c.Result, err
	}
	c.Contents, err = c.drop(contents, c.overrulesAPass, c.dropContent)
	if err != nil {
		return c.Result, err
	}
	return c.Result, errors.Join(p.Trees.Prune(c.oldest), checkout.Trim(p.Repo, c.oldest, spareCheckouts*c.maxBytes))
}

type collection struct {
	Result
	project  *check.Project
	sweep    *store.Sweep
	oldest   time.Time
	maxBytes int64
	// spared has the names of the contents and artifacts that must stay.
	spared func() map[string]bool
}

// drop removes entries until the limits hold. One that is needed by another is tried once more after the rest.
func (c *collection) drop(
	entries []store.Entry, needed func(name string) bool, remove func(name string) error,
) (dropped int, err error) {
	slices.SortFunc(entries, func(a, b store.Entry) int { return a.Written.Compare(b.Written) })
	for range 2 {
		var later []store.Entry
		for _, entry := range entries {
			if c.Kept <= c.maxBytes && entry.Written.After(c.oldest) {
				break
			}
			if c.spared()[entry.Name] {
				continue
			}
			if needed(entry.Name) {
				later = append(later, entry)
				continue
			}
			if err := remove(entry.Name); err != nil {
				return dropped, err
			}
			dropped++
			c.Kept -= entry.Size
			c.Freed += entry.Size
		}
		entries = later
	}
	return dropped, nil
}

func (c *collection) overrulesAPass(key string) bool {
	return lookup.Overrules(c.project.Store.Records(), receipt.Key(key), func(receipt.Key) bool { return true })
}

func (c *collection) dropContent(key string) error {
	// Or a fetch would bring this content's new results without its earlier ones.
	if err := share.Forget(c.project.Repo); err != nil {
		return err
	}
	return c.sweep.DropContent(receipt.Key(key))
}

// toSpare names what is in use, and what no run could make again.
func (c *collection) toSpare(keys []receipt.Key) map[string]bool {
	spared := inUse(c.project)
	for _, key := range keys {
		records, _ := c.project.Store.Records().Find(key)
		for _, record := range records {
			sealed, err := trust.Unseal(record)
			if err == nil && sealed.Receipt != nil && sealed.Receipt.Execution == receipt.Manual {
				spared[string(key)] = true
				for _, artifact := range sealed.Receipt.Artifacts {
					spared[string(artifact.SHA256)] = true
				}
			}
		}
	}
	return spared
}

// inUse names the contents of the work tree and of each branch's tip. A tip
// that cannot be judged has no receipt that counts.
func inUse(p *check.Project) map[string]bool {
	tips, _ := p.Repo.Ask("for-each-ref", "--format=%(objectname)", git.Branches)
	keys := map[string]bool{}
	const workTree = ""
	for _, rev := range sorted.Set(append(strings.Fields(tips), workTree)) {
		subject, err := p.Subject(rev, "")
		if err != nil {
			continue
		}
		if c, err := p.Examine(subject, check.Question{}); err == nil {
			for _, key := range c.Keys() {
				keys[string(key)] = true
			}
		}
	}
	return keys
}
