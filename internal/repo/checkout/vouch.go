package checkout

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/files/stamp"
)

const vouchFile = "vouch"

// Nobody vouches for the time between two runs, in which a person or a cleaner of
// temporary files may edit the folder. So it is walked anyway whenever that costs
// little beside the runs, and at least once in maxTrust.
const (
	maxTrust       = 15 * time.Minute
	costOfOneFile  = 5 * time.Microsecond
	negligibleCost = 2 * time.Millisecond
	runsPerWalk    = 50 // a walk may add 2% to a run
)

// vouch is what is known of a folder without looking at it. The zero value knows nothing.
type vouch struct {
	Repositories map[string]held // by prefix
	Written      [][]byte        // as bytes, since JSON alters a name that is not UTF-8
	RunsTook     time.Duration
	Walked       time.Time
	Boot         string // a machine that went down may have lost writes
}

// held is what one repository was last brought to.
type held struct {
	Tree     string
	GitFiles string // a digest
	Index    stamp.Stamp
}

// Vouch says that every command that ran here since Acquire or Reset was
// observed, and that these are all the paths written. Call it after the last one.
// It spares Changes, Reset and the next Acquire a walk.
func (c *Checkout) Vouch(written []string) {
	c.vouched = true
	c.written = slices.Concat(c.written, written)
}

func (c *Checkout) vouch() vouch {
	if !c.vouched {
		return vouch{}
	}
	v := vouch{Repositories: map[string]held{}, RunsTook: time.Since(c.refreshed), Walked: c.walked, Boot: bootID()}
	for _, name := range c.written {
		v.Written = append(v.Written, []byte(name))
	}
	for _, r := range c.repositories {
		v.Repositories[r.prefix] = held{Tree: r.want.ID().String(), GitFiles: r.gitFiles, Index: r.indexStamp()}
	}
	return v
}

// takeVouch removes the stored vouch, so that a crash leaves none.
func (c *Checkout) takeVouch() vouch {
	var v vouch
	found := readRecord(c.statePath(vouchFile), &v)
	err := os.Remove(c.statePath(vouchFile))
	if !found || err != nil || v.Boot != bootID() || time.Since(v.Walked).Abs() > maxTrust {
		return vouch{}
	}
	return v
}

// suspects lists the paths to look at among so many files. "." stands for all.
func (v vouch) suspects(files int) []string {
	if v.Repositories == nil || time.Duration(files)*costOfOneFile < negligibleCost+v.RunsTook/runsPerWalk {
		return []string{"."}
	}
	names := make([]string, len(v.Written))
	for i, name := range v.Written {
		names[i] = string(name)
	}
	return names
}

// below gives the paths that concern a folder, relative to it. The prefix is empty or ends in a slash.
func below(prefix string, paths []string) (inside []string) {
	for _, name := range paths {
		if name == "." || strings.HasPrefix(prefix, name+"/") {
			return []string{"."}
		}
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			inside = append(inside, rest)
		}
	}
	return inside
}

func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // only Linux has an observer to vouch with
	return string(id)
}

func readRecord(path string, into any) bool { return json.Unmarshal(cachefile.Read(path), into) == nil }

func writeRecord(path string, record any) bool {
	content, err := json.Marshal(record)
	return err == nil && cachefile.Write(path, func(w cachefile.Writer) { w.Bytes(content) })
}
