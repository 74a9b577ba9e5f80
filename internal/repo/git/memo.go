package git

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"claude-foundation/internal/files/cachefile"
)

// memo is what git has said of a repository, as seen from one folder with one set of variables.
type memo struct {
	location string
	config   config
	refs     watch
	answers  map[string]answer
	unsaved  bool
}

func memoPath(gitDir, dir string, env []string) string {
	key := slices.DeleteFunc(slices.Clone(env), func(variable string) bool { return !shapesAnswers(variable) })
	slices.Sort(key)
	sum := sha256.Sum256([]byte(strings.Join(append(key, "memo/2", gitDir, dir), "\x00")))
	return filepath.Join(cacheDir(gitDir), "git-"+hex.EncodeToString(sum[:16]))
}

func loadMemo(path string) memo {
	var fields []string
	for data := cachefile.Read(path); len(data) > 0; {
		size, n := binary.Uvarint(data)
		if n <= 0 || size > uint64(len(data)-n) {
			return memo{}
		}
		end := n + int(size)
		fields = append(fields, string(data[n:end]))
		data = data[end:]
	}
	if len(fields) < 6 {
		return memo{}
	}
	m := memo{
		location: fields[0],
		config:   config{fields[1], strings.Split(fields[2], "\x00"), fields[3]},
		refs:     watch{strings.Split(fields[4], "\x00"), fields[5]},
		answers:  map[string]answer{},
	}
	for fields = fields[6:]; len(fields) >= 3; fields = fields[3:] {
		m.answers[fields[0]] = answer{fields[1], fields[2] == "true"}
	}
	return m
}

func (m memo) write(w cachefile.Writer) {
	fields := []string{
		m.location,
		m.config.listing, strings.Join(m.config.files, "\x00"), m.config.digest,
		strings.Join(m.refs.paths, "\x00"), m.refs.digest,
	}
	for question, answer := range m.answers {
		fields = append(fields, question, answer.out, strconv.FormatBool(answer.no))
	}
	for _, field := range fields {
		w.Bytes(binary.AppendUvarint(nil, uint64(len(field))))
		w.Text(field)
	}
}

// Close saves what git has said for the next run. Being unable to is no error.
func (r *Repo) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.memo.unsaved && r.memoPath != "" {
		r.memo.unsaved = !cachefile.Write(r.memoPath, r.memo.write)
	}
	return nil
}
