package environment

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/files/stamp"
)

const cacheFile = "probes"

// question is everything that an answer depends on.
type question struct {
	parts []string
	// tooRecent says that a file changed so lately that it could change again
	// and keep its stamp.
	tooRecent bool
}

func (q question) with(parts ...string) question {
	q.parts = slices.Concat(q.parts, parts)
	return q
}

// about makes the answer depend on files, which need not exist.
func (q question) about(files ...string) question {
	for _, file := range files {
		info, _ := stamp.Of(file) // an absent file has the zero stamp
		q = q.with(file, fmt.Sprint(info.Stamp))
		q.tooRecent = q.tooRecent || !info.IsReliable(time.Now())
	}
	return q
}

func (q question) key() string { return digest(q.parts...) }

// cache keeps answers between runs. With no dir, it keeps them only in memory.
type cache struct {
	dir     string
	answers *cachefile.Table
}

func newCache(dir string) cache {
	if dir == "" {
		return cache{answers: cachefile.NewTable("")}
	}
	return cache{dir, cachefile.NewTable(filepath.Join(dir, cacheFile))}
}

func (c cache) answer(q question, find func() (string, error)) (string, error) {
	key := cachefile.KeyOf(q.key())
	if answer, known := c.answers.Get(key); known {
		return string(answer), nil
	}
	answer, err := find()
	if err == nil && !q.tooRecent {
		c.answers.Put(key, []byte(answer))
	}
	return answer, err
}

// content is the digest of a file.
func (c cache) content(name string) (string, error) {
	q := question{}.about(name).with("content")
	return c.answer(q, func() (string, error) {
		file, err := os.Open(name)
		if errors.Is(err, os.ErrPermission) {
			return q.key(), nil // a program may be executable and not readable
		} else if err != nil {
			return "", err
		}
		defer file.Close()
		hash := sha256.New()
		_, err = io.Copy(hash, file)
		return "sha256:" + hex.EncodeToString(hash.Sum(nil)[:12]), err
	})
}

func (c cache) save() {
	if c.dir != "" {
		c.answers.Close()
	}
}
