package tree

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"claude-foundation/internal/files/stamp"
	"claude-foundation/internal/repo/git"
)

// noMonitor keeps git from starting or consulting a file-system monitor.
const noMonitor = "core.fsmonitor="

// usualEntrySize is a little under what a file takes in git's index.
const usualEntrySize = 80

// readIndex has git list an index file, so split, sparse and future forms all look alike here.
func readIndex(repo *git.Repo, file string) (x index, err error) {
	cmd := repo.Command("-c", noMonitor, "ls-files", "-z", "-t", "--stage", "--debug")
	cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+file, "GIT_FLUSH=0")
	info, _ := stamp.Of(file) // absent before the first git add
	err = git.Stream(cmd, func(listing io.Reader) (err error) {
		x, err = parseIndex(listing, make(index, 0, info.Size/usualEntrySize))
		return err
	})
	return x, err
}

// parseIndex appends the entries of a listing, which is several times their size and so never held whole.
func parseIndex(listing io.Reader, x index) (index, error) {
	r := bufio.NewReaderSize(listing, 64<<10)
	for {
		// What --debug says of one entry comes after its NUL, and so before the next.
		text, err := r.ReadSlice(0)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		details, line := splitDetails(text)
		if len(x) > 0 {
			x[len(x)-1].noteDetails(details)
		}
		if err != nil && len(line) == 0 {
			return x, nil
		}
		entry, whole := parseEntry(line)
		switch last := len(x) - 1; {
		case !whole:
			return nil, fmt.Errorf("git ls-files printed %q, which is not an index entry", line)
		case last < 0 || x[last].path != entry.path:
			x = append(x, entry)
		case entry.stage == ourSide: // in a conflict, git add consults our side
			x[last] = entry
		}
	}
}

// splitDetails cuts text after its leading indented lines.
func splitDetails(text []byte) (details, rest []byte) {
	for rest = text; len(rest) > 0 && rest[0] == ' '; {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	return text[:len(text)-len(rest)], rest
}

// parseEntry reads "<tag> <mode> <id> <stage>\t<path>\0".
func parseEntry(line []byte) (e indexEntry, whole bool) {
	line, ended := bytes.CutSuffix(line, []byte{0})
	header, path, _ := bytes.Cut(line, []byte("\t"))
	if !ended || len(header) < len("H 100644 0 0") || len(path) == 0 {
		return e, false
	}
	mode, errMode := strconv.ParseUint(string(header[2:8]), 8, 32)
	id, errID := parseID(string(header[9 : len(header)-2]))
	return indexEntry{
		path: string(path), stagedMode: filemode.FileMode(mode), stagedID: id,
		stage: header[len(header)-1], skipsWorkTree: header[0] == 'S',
	}, errMode == nil && errID == nil
}

// noteDetails reads an entry's stat data. Should git print them otherwise, they describe no file.
func (e *indexEntry) noteDetails(details []byte) {
	whole := true
	after := func(label string) int64 {
		_, details, _ = bytes.Cut(details, []byte(label))
		digits := 0
		for digits < len(details) && '0' <= details[digits] && details[digits] <= '9' {
			digits++
		}
		n, err := strconv.ParseUint(string(details[:digits]), 10, 32)
		whole = whole && err == nil
		return int64(n)
	}
	changed := after("ctime: ")*int64(time.Second) + after(":")
	modified := after("mtime: ")*int64(time.Second) + after(":")
	inode := after("ino: ")
	size := after("size: ")
	if whole {
		e.changed, e.modified = changed, modified
		e.inode, e.size = uint32(inode), uint32(size)
	}
}
