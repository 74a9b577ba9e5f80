package environment

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/files/stamp"
)

const (
	cacheFile = "probes"
	// maxAnswers keeps the cache quick to read. Past it, unused answers go.
	maxAnswers = 256
)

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

// cache keeps answers between runs.
type cache struct {
	dir     string
	answers map[string]string
	used    map[string]bool
	changed bool
}

func (c *cache) answer(q question, find func() (string, error)) (string, error) {
	if c.answers == nil {
		c.answers, c.used = c.read(), map[string]bool{}
	}
	key := q.key()
	c.used[key] = true
	if answer, ok := c.answers[key]; ok {
		return answer, nil
	}
	answer, err := find()
	if err == nil && !q.tooRecent {
		c.answers[key], c.changed = answer, true
	}
	return answer, err
}

// content is the digest of a file.
func (c *cache) content(name string) (string, error) {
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

func (c *cache) read() map[string]string {
	if c.dir == "" {
		return map[string]string{}
	}
	var answers map[string]string
	if json.Unmarshal(cachefile.Read(filepath.Join(c.dir, cacheFile)), &answers) != nil || answers == nil {
		return map[string]string{}
	}
	return answers
}

// save does its best: without the file, the next run only asks again.
func (c *cache) save() {
	if !c.changed || c.dir == "" {
		return
	}
	c.changed = false
	if len(c.answers) > maxAnswers {
		maps.DeleteFunc(c.answers, func(key, _ string) bool { return !c.used[key] })
	}
	body, _ := json.Marshal(c.answers)
	cachefile.Write(filepath.Join(c.dir, cacheFile), func(w cachefile.Writer) { w.Bytes(body) })
}
