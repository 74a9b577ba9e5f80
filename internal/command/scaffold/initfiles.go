package scaffold

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing/fstest"

	"claude-foundation/contracts"
)

var initFileNames = []string{contracts.EvidenceFile, contracts.ExecutionFile}

// emptyFiles are valid, and say nothing.
var emptyFiles = map[string]string{
	contracts.EvidenceFile:  "version: 2\nclaims: []\n",
	contracts.ExecutionFile: "version: 1\n",
}

// initFiles keeps track of what Init has written. A file that is absent has no entry.
type initFiles struct {
	root        string
	before, now map[string][]byte
}

// write brings both files up to date. It fails rather than replace an edit that was made meanwhile.
func (f *initFiles) write(s *starter) error {
	texts, err := s.files()
	if err != nil {
		return err
	}
	if _, findings := contracts.Load(withFiles(f.root, texts), ".", "", nil); findings.Has(contracts.Error) {
		return errorOf(findings)
	}
	f.now = maps.Clone(f.now)
	for _, name := range initFileNames {
		now, exists := f.now[name]
		switch {
		case !exists:
			err = create(onDisk(f.root, name), texts[name])
		case !bytes.Equal(now, texts[name]):
			err = rewrite(f.root, name, now, texts[name], anyContent)
		}
		if err != nil {
			return err
		}
		f.now[name] = texts[name]
	}
	return nil
}

func anyContent(fs.FS) error { return nil }

// restore takes back what was written, except from a file that somebody has saved since.
func (f *initFiles) restore() {
	for _, name := range f.changed() {
		if before, existed := f.before[name]; existed {
			_ = rewrite(f.root, name, f.now[name], before, anyContent)
		} else {
			removeUnedited(onDisk(f.root, name), f.now[name])
		}
	}
}

func (f *initFiles) changed() (names []string) {
	for _, name := range initFileNames {
		if !bytes.Equal(f.before[name], f.now[name]) {
			names = append(names, name)
		}
	}
	return names
}

// withFiles is the work tree, with some files replaced.
func withFiles(root string, texts map[string][]byte) fs.FS {
	edited := fstest.MapFS{}
	for name, text := range texts {
		edited[name] = &fstest.MapFile{Data: text}
	}
	return overlaid{os.DirFS(root), edited}
}

// isBlank reports whether a file holds nothing but comments.
func isBlank(file []byte) bool {
	text, err := contracts.Text(file)
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return false
		}
	}
	return err == nil
}
