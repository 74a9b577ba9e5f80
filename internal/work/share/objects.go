package share

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"claude-foundation/internal/repo/git"
)

// maxEntries bounds a listing: a few small trees can name billions of files.
const maxEntries = 2_000_000

var errUnreadable = errors.New(Ref + " is not a tree of receipts")

// difference is how the ref's tree changed. An edited file is both removed and added.
type difference struct {
	added, removed []entry
	newFolders     []string
}

// commitAt is the commit that a name stands for, or empty if git has none.
func commitAt(repo *git.Repo, name string) string {
	commit, _ := repo.Run("rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	return commit
}

// compare never opens equal folders. An empty commit stands for no files.
// Folders, if given, are the only ones looked at.
func compare(repo *git.Repo, from, to string, folders ...string) (d difference, err error) {
	if from == to {
		return d, nil
	}
	nothing, err := repo.Run("hash-object", "-t", "tree", "--stdin")
	if err != nil {
		return d, err
	}
	args := []string{"diff-tree", "-r", "-t", "-z", "--no-renames", cmp.Or(from, nothing), cmp.Or(to, nothing), "--"}
	cmd := repo.Command(append(args, folders...)...)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return d, err
	}
	err = d.parse(out, maxEntries)
	if err != nil {
		_ = cmd.Process.Kill()
	}
	if err := cmp.Or(err, cmd.Wait()); err != nil {
		return d, fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return d, nil
}

// parse reads ":oldmode newmode oldid newid status" and a path, in turns.
func (d *difference) parse(listing io.Reader, most int) error {
	const absent, folder, plain = "000000", "040000", "100644"
	words := bufio.NewReader(listing)
	for range most + 1 {
		header, err := words.ReadString(0)
		if errors.Is(err, io.EOF) {
			return nil
		}
		raw, err := words.ReadSlice(0)
		fields := strings.Fields(strings.TrimPrefix(header, ":"))
		if err != nil || len(fields) != 5 {
			return errors.New("a name in it is too long")
		}
		name := string(bytes.TrimSuffix(raw, []byte{0}))
		for side, list := range []*[]entry{&d.removed, &d.added} {
			switch mode := fields[side]; {
			case mode == absent:
			case mode == folder && folderName().MatchString(name):
				if fields[0] == absent {
					d.newFolders = append(d.newFolders, name)
				}
			case mode == plain && fileName().MatchString(name):
				*list = append(*list, entry{name, fields[2+side]})
			default:
				*list = append(*list, entry{path: name})
			}
		}
	}
	return fmt.Errorf("it has more than %d entries", most)
}

// read visits, in order, the entries that are what their names say, and counts the others.
func read(repo *git.Repo, entries []entry, visit func(file) error) (junk int, err error) {
	names := map[string][]entry{}
	var blobs []string
	for _, e := range entries {
		if e.blob == "" {
			continue
		}
		names[e.blob] = append(names[e.blob], e)
		if len(names[e.blob]) == 1 {
			blobs = append(blobs, e.blob)
		}
	}
	var small []string
	err = catFile(repo, "--batch-check", blobs, func(o object, _ io.Reader) error {
		if o.kind == "blob" && o.size <= maxFileSize {
			small = append(small, o.id)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	junk = len(entries)
	err = catFile(repo, "--batch", small, func(o object, content io.Reader) error {
		data := make([]byte, o.size+1) // A line break follows.
		if _, err := io.ReadFull(content, data); err != nil {
			return err
		}
		for _, f := range identify(names[o.id], data[:o.size]) {
			if err := visit(f); err != nil {
				return err
			}
			junk--
		}
		return nil
	})
	return junk, err
}

type object struct {
	id, kind string
	size     int
}

// catFile asks about all the objects at once, and calls found for those that exist.
func catFile(repo *git.Repo, mode string, names []string, found func(object, io.Reader) error) error {
	if len(names) == 0 {
		return nil
	}
	batch := repo.Batch(nil, "cat-file", mode)
	defer batch.Close()
	var failure error
	err := batch.Exchange(strings.Join(names, "\n")+"\n", func(replies *bufio.Reader) error {
		for range names {
			header, err := replies.ReadString('\n')
			if err != nil {
				return err
			}
			if fields := strings.Fields(header); len(fields) == 3 {
				size, _ := strconv.Atoi(fields[2])
				failure = found(object{fields[0], fields[1], size}, replies)
				if failure != nil {
					return failure
				}
			}
		}
		return nil
	})
	return cmp.Or(failure, err)
}
