package tree

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/repo/git"
)

// conversion is what git does to a file's content on the way to a blob.
type conversion uint8

const (
	unknownConversion conversion = iota // git has not been asked
	verbatim
	lineEndings // nothing, if the file has no carriage return
	toCRLF      // as lineEndings, and a checkout may add carriage returns
	filtered    // a clean filter, ident or another encoding
)

func conversionAttributes() []string {
	return []string{"filter", "ident", "working-tree-encoding", "text", "crlf", "eol"}
}

// conversionOf errs toward conversion, which only means that git does the hashing.
func conversionOf(attributes map[string]string, autoCRLF, writesCRLF bool) conversion {
	given := func(name string) bool { return attributes[name] != "unspecified" && attributes[name] != "unset" }
	switch {
	case given("filter") || given("ident") || given("working-tree-encoding"):
		return filtered
	case attributes["text"] == "unset":
		return verbatim
	case given("text") || given("crlf") || given("eol") || autoCRLF:
		if writesCRLF || attributes["eol"] == "crlf" {
			return toCRLF
		}
		return lineEndings
	}
	return verbatim
}

// hashFiles gives an id to each file of a folder that lacks one, or queues it for git.
func (s *scan) hashFiles(dir string, in *folder) error {
	var files []diskFile
	for i := range in.files {
		if file := &in.files[i]; file.id.IsZero() && file.status != ignored {
			files = append(files, diskFile{s.loader, dir, in.nameOf(file), file})
		}
	}
	if err := s.askConversions(files); err != nil {
		return err
	}
	for _, file := range files {
		r := file.record
		if r.conversion != filtered || r.mode == filemode.Symlink {
			s.unsavedCost.Add(costOfOpening + r.stamp.Size)
			id, hasCR, err := file.hash()
			if err != nil {
				return failure(file.path(), err)
			}
			if r.conversion == verbatim || r.mode == filemode.Symlink || !hasCR {
				r.id = id
				continue
			}
		}
		s.mu.Lock()
		s.converted = append(s.converted, file)
		s.mu.Unlock()
	}
	return nil
}

func (s *scan) askConversions(files []diskFile) error {
	var asked []*record
	var request strings.Builder
	for _, file := range files {
		if file.record.conversion == unknownConversion {
			asked = append(asked, file.record)
			request.WriteString(file.path() + "\x00")
		}
	}
	if len(asked) == 0 {
		return nil
	}
	s.unsavedCost.Add(costOfGit)
	return s.attributes.Exchange(request.String(), func(r *bufio.Reader) error {
		attributes := map[string]string{}
		for _, file := range asked {
			for range conversionAttributes() {
				var reply [3]string // path, attribute, value
				if err := readFields(r, reply[:]); err != nil {
					return err
				}
				attributes[reply[1]] = reply[2]
			}
			file.conversion = conversionOf(attributes, s.rules.autoCRLF, s.rules.writesCRLF)
		}
		return nil
	})
}

// hashConverted has git add the queued files to a scratch index, without
// storing their blobs. Unlike hash-object, that heeds what is staged for them.
func (s *scan) hashConverted() error {
	if len(s.converted) == 0 {
		return nil
	}
	s.unsavedCost.Add(costOfGit)
	staged, err := s.index()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "claude-foundation-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	scratch := filepath.Join(dir, "index")

	var seeds, paths strings.Builder
	for _, file := range s.converted {
		if entry := staged.find(file.path()); entry.mode().IsFile() && !entry.ours().IsZero() {
			fmt.Fprintf(&seeds, "%o %s\t%s\x00", uint32(entry.mode()), entry.id(), entry.path)
		}
		paths.WriteString(file.path() + "\x00")
	}
	update := func(input string, args ...string) error {
		if input == "" {
			return nil
		}
		cmd := s.loader.repo.Command(append([]string{
			"-c", noMonitor, "-c", "core.hooksPath=" + dir, "-c", "core.splitIndex=false", "-c", "core.ignoreStat=false",
			"-c", "core.sparseCheckout=false", "-c", "core.safecrlf=false", "update-index", "-z",
		}, args...)...)
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+scratch)
		cmd.Stdin = strings.NewReader(input)
		_, err := git.Output(cmd)
		return err
	}
	if err := update(seeds.String(), "--index-info"); err != nil {
		return err
	}
	if err := update(paths.String(), "--add", "--info-only", "--stdin"); err != nil {
		return err
	}
	hashed, err := readIndex(s.loader.repo, scratch)
	if err != nil {
		return err
	}
	for _, file := range s.converted {
		file.record.id = hashed.find(file.path()).id()
		if file.record.id.IsZero() {
			return fmt.Errorf("git refuses to add %q: rename or ignore it", file.path())
		}
	}
	return nil
}
