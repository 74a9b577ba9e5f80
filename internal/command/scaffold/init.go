package scaffold

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/decide/audit"
	"claude-foundation/internal/problem"
	"claude-foundation/internal/repo/ecosystem"
)

// Init writes what the standing contracts lack, for the projects that it finds in files, the
// work tree less what is ignored. Then trial, unless it is nil, proves them, and they are
// adjusted to what it shows. After an error both files are as they were, unless they have been edited.
func Init(root string, files fs.FS, trial func() (Trial, error)) (Written, error) {
	s, err := openStarter(root)
	if err != nil {
		return Written{}, err
	}
	if s.isComplete() {
		return Written{}, problem.Errorf("%s and %s are written already, and init changes nothing that is there",
			contracts.EvidenceFile, contracts.ExecutionFile).WithNext("claude-foundation doctor")
	}
	candidates, err := detect(root, files)
	if err != nil {
		return Written{}, err
	}
	s.add(0, candidates)

	disk := initFiles{root: root, before: s.before, now: s.before}
	err = disk.write(s)
	for again := trial != nil && s.wiresAny(); again && err == nil; {
		var t Trial
		t, err = trial()
		if err != nil {
			err = errors.Join(errors.New("the trial run did not finish, so nothing is written"), err)
			break
		}
		again = s.adjust(t)
		err = disk.write(s)
	}
	if err != nil {
		disk.restore()
		return Written{}, err
	}
	w := Written{Files: disk.changed()}
	s.explain(&w)
	return w, nil
}

// Fresh is the execution.yaml that [Init] would start from in a repository with no contracts.
func Fresh(root string, files fs.FS) (string, error) {
	candidates, err := detect(root, files)
	s := &starter{existing: &contracts.Contract{}, taken: names{}}
	s.add(0, candidates)
	return s.execution(), err
}

func detect(root string, files fs.FS) ([]*ecosystem.Candidate, error) {
	works := func(argv ...string) bool {
		ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
		defer cancel()
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Dir = root
		cmd.Env = append(os.Environ(), "PYTHONDONTWRITEBYTECODE=1")
		return cmd.Run() == nil
	}
	return ecosystem.Detect(ecosystem.Source{Files: files, Disk: os.DirFS(root), Works: works})
}

// starter is the contract that Init is writing.
type starter struct {
	root string
	// existing is what the files held before, and before has their text, by name.
	existing *contracts.Contract
	before   map[string][]byte
	entries  []*entry
	taken    names
	// notes tell of choices that the trial made.
	notes []string
	// last is the latest trial.
	last Trial
}

// entry is a provider that may be written.
type entry struct {
	ecosystem.Candidate
	// off is true if it is written as a comment, because it did not pass. A spare one is not written at all.
	off bool
	// failure is why it did not pass when it was last tried.
	failure string
	// wanted are the variables that skipped tests asked for.
	wanted []string
}

func (e *entry) isWired() bool { return !e.Spare && !e.off }

func (s *starter) wiresAny() bool { return slices.ContainsFunc(s.entries, (*entry).isWired) }

// openStarter reads what is there. A file that holds only comments counts as not yet written.
func openStarter(root string) (*starter, error) {
	s := &starter{root: root, before: map[string][]byte{}, taken: names{}}
	valid := map[string][]byte{}
	for _, name := range initFileNames {
		text, err := os.ReadFile(onDisk(root, name))
		if err == nil {
			s.before[name] = text
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if isBlank(text) {
			valid[name] = []byte(emptyFiles[name])
		}
	}
	var findings contracts.Findings
	s.existing, findings = contracts.Load(withFiles(root, valid), ".", "", nil)
	for _, p := range s.existing.Providers {
		s.taken[p.Name] = true
	}
	if err := errorOf(findings); err != nil {
		return nil, err
	}
	return s, nil
}

// unserved lists what the existing claims ask for, and no provider gives.
func (s *starter) unserved() (needs []contracts.Capability) {
	for _, claim := range s.existing.Claims {
		for _, capability := range claim.Capabilities {
			if audit.NeedsProvider(capability) && len(s.existing.Serving(claim, capability)) == 0 {
				needs = append(needs, capability)
			}
		}
	}
	return contracts.Distinct(needs)
}

func (s *starter) isComplete() bool { return len(s.existing.Claims) > 0 && len(s.unserved()) == 0 }

// add inserts the candidates that the contract has a use for.
func (s *starter) add(at int, candidates []*ecosystem.Candidate) {
	var added []*entry
	for _, c := range candidates {
		wanted := slices.Contains(s.unserved(), c.Capability)
		if len(s.existing.Claims)+len(s.existing.Providers) == 0 || wanted {
			e := &entry{Candidate: *c}
			e.Name = s.taken.take(c.Name)
			added = append(added, e)
		}
	}
	s.entries = slices.Insert(s.entries, at, added...)
}
