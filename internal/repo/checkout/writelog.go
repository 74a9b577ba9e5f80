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

const writeLogFile = "vouch"

// Nothing observes the time between two runs, in which a person or a cleaner of
// temporary files may edit the folder. So it is walked anyway whenever that costs
// little beside the runs, and at least once in maxTrust.
const (
	maxTrust       = 15 * time.Minute
	costOfOneFile  = 5 * time.Microsecond
	negligibleCost = 2 * time.Millisecond
	runsPerWalk    = 50 // a walk may add 2% to a run
)

// writeLog is what is known of a folder without looking at it. The zero value knows nothing.
type writeLog struct {
	Repositories map[string]repositoryState // by prefix
	Written      [][]byte                   // as bytes, since JSON alters a name that is not UTF-8
	RunsTook     time.Duration
	Walked       time.Time
	Boot         string // a machine that went down may have lost writes
}

// repositoryState is what one repository was last brought to.
type repositoryState struct {
	Tree     string
	GitFiles string // a digest
	Index    stamp.Stamp
}

// ReportWrites says that every command that ran here since Acquire or Reset was
// observed, and that these are all the paths written. Call it after the last one.
// It spares Changes, Reset and the next Acquire a walk.
func (c *Checkout) ReportWrites(written []string) {
	c.writesKnown = true
	c.written = slices.Concat(c.written, written)
}

func (c *Checkout) writeLog() writeLog {
	if !c.writesKnown {
		return writeLog{}
	}
	log := writeLog{
		Repositories: map[string]repositoryState{},
		RunsTook:     time.Since(c.refreshed),
		Walked:       c.walked,
		Boot:         bootID(),
	}
	for _, name := range c.written {
		log.Written = append(log.Written, []byte(name))
	}
	for _, r := range c.repositories {
		log.Repositories[r.prefix] = repositoryState{r.want.ID().String(), r.gitFiles, r.indexStamp()}
	}
	return log
}

// saveWriteLog may fail unnoticed: the next Acquire then walks the folder.
func (c *Checkout) saveWriteLog() {
	if content, err := json.Marshal(c.writeLog()); err == nil {
		cachefile.Write(c.statePath(writeLogFile), func(w cachefile.Writer) { w.Bytes(content) })
	}
}

// takeWriteLog removes the stored log, so that a crash leaves none.
func (c *Checkout) takeWriteLog() writeLog {
	var log writeLog
	errRead := json.Unmarshal(cachefile.Read(c.statePath(writeLogFile)), &log)
	errRemove := os.Remove(c.statePath(writeLogFile))
	if errRead != nil || errRemove != nil || log.Boot != bootID() || time.Since(log.Walked).Abs() > maxTrust {
		return writeLog{}
	}
	return log
}

// suspects lists the paths to look at among so many files. "." stands for all.
func (log writeLog) suspects(files int) []string {
	if log.Repositories == nil || time.Duration(files)*costOfOneFile < negligibleCost+log.RunsTook/runsPerWalk {
		return []string{"."}
	}
	names := make([]string, len(log.Written))
	for i, name := range log.Written {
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
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // only Linux has an observer, and so a write log
	return string(id)
}
