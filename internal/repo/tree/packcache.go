package tree

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"claude-foundation/internal/files/cachefile"
)

// useInterval is how often the use of an item is written down; a warm run writes nothing.
const useInterval = time.Hour

type cacheKey = [32]byte

type item struct {
	value []byte
	used  int64 // Unix nanoseconds
}

func (i item) fresh() bool { return time.Since(time.Unix(0, i.used)) < useInterval }

// packCache maps digests to values that never change, in a few immutable packs.
// Processes share it without locks: the worst a race or a crash costs is a miss.
type packCache struct {
	dir string

	mu      sync.Mutex
	opened  bool
	packs   []*pack // smallest first
	pending map[cacheKey]item
}

func (s *packCache) get(key cacheKey) ([]byte, bool) {
	found, ok := s.find(key)
	if ok && !found.fresh() {
		s.put(key, found.value)
	}
	return found.value, ok
}

func (s *packCache) hasFresh(key cacheKey) bool {
	found, ok := s.find(key)
	return ok && found.fresh()
}

func (s *packCache) find(key cacheKey) (found item, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found, ok := s.pending[key]; ok {
		return found, true
	}
	s.open()
	for _, p := range s.packs {
		if candidate, has := p.find(key); has && candidate.used > found.used {
			found, ok = candidate, true
			if found.fresh() {
				break
			}
		}
	}
	return found, ok
}

func (s *packCache) put(key cacheKey, value []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending == nil {
		s.pending = map[cacheKey]item{}
	}
	s.pending[key] = item{value, time.Now().UnixNano()}
}

func (s *packCache) open() {
	if s.opened {
		return
	}
	s.opened = true
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), packSuffix) {
			continue
		}
		if p, err := openPack(filepath.Join(s.dir, entry.Name())); err == nil {
			s.packs = append(s.packs, p)
		}
	}
	slices.SortFunc(s.packs, func(a, b *pack) int { return cmp.Compare(a.count, b.count) })
}

// close writes the pending items. Packs of a like size are merged with them,
// which keeps the number of packs logarithmic.
func (s *packCache) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if total := len(s.pending); total > 0 {
		s.open()
		merged := 0
		for ; merged < len(s.packs) && s.packs[merged].count <= 2*total; merged++ {
			total += s.packs[merged].count
		}
		s.rewrite(s.packs[:merged], 0)
	}
	s.release()
}

func (s *packCache) prune(olderThan time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open()
	defer s.release()
	if !s.rewrite(s.packs, olderThan.UnixNano()) {
		return fmt.Errorf("cannot write to %s", s.dir)
	}
	return removeOlder(s.dir, olderThan) // what a killed writer left
}

// rewrite replaces packs and the pending items by one pack of those used since a time.
func (s *packCache) rewrite(packs []*pack, since int64) bool {
	items := map[cacheKey]item{}
	add := func(key cacheKey, i item) {
		if i.used >= max(since, items[key].used) {
			items[key] = i
		}
	}
	for key, i := range s.pending {
		add(key, i)
	}
	for _, p := range packs {
		p.each(add)
	}
	if len(items) > 0 && !cachefile.Write(filepath.Join(s.dir, rand.Text()+packSuffix), packWriter(items)) {
		return false
	}
	for _, p := range packs {
		p.file.Close()
		os.Remove(p.file.Name())
	}
	s.pending = nil
	return true
}

func (s *packCache) release() {
	for _, p := range s.packs {
		p.file.Close()
	}
	s.opened, s.packs = false, nil
}
