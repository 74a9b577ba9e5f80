package proc

import (
	"bytes"
	"io"
	"slices"

	"claude-foundation/internal/sorted"
)

const maskText = "***"

// Mask returns a writer that replaces each secret with ***, however the text is
// split across writes. It also knows a secret as JSON, XML, URLs and Base64 spell it, and
// by its single lines. Close writes what was held back, and leaves w open.
func Mask(w io.Writer, secrets []string) io.WriteCloser {
	var all []string
	for _, secret := range secrets {
		all = append(all, spellings(secret)...)
	}
	m := &masker{w: w}
	for _, spelling := range sorted.Set(all) {
		m.secrets = append(m.secrets, []byte(spelling))
	}
	return m
}

type masker struct {
	w       io.Writer
	secrets [][]byte
	// held is the end of the text so far, which may be the start of a secret.
	held []byte
	// covered is how much of held belongs to a secret that is already masked.
	covered int
}

func (m *masker) Write(p []byte) (int, error) {
	if len(m.secrets) == 0 {
		return m.w.Write(p)
	}
	m.held = append(m.held, p...)
	if err := m.release(m.decided()); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (m *masker) Close() error { return m.release(len(m.held)) }

// decided is how much of the held text cannot begin an unfinished secret.
func (m *masker) decided() int {
	end := len(m.held)
	for _, secret := range m.secrets {
		for i := max(len(m.held)-len(secret)+1, 0); i < end; i++ {
			if bytes.HasPrefix(secret, m.held[i:]) {
				end = i
			}
		}
	}
	return end
}

// release writes the first n held bytes. Secrets that overlap become one mask.
func (m *masker) release(n int) error {
	var out []byte
	done := m.covered
	for _, found := range m.matchesBefore(n) {
		if found.start >= done {
			out = append(append(out, m.held[done:found.start]...), maskText...)
		}
		done = max(done, found.end)
	}
	if done < n {
		out = append(out, m.held[done:n]...)
	}
	m.held = append(m.held[:0], m.held[n:]...)
	m.covered = max(done-n, 0)
	if len(out) == 0 {
		return nil
	}
	_, err := m.w.Write(out)
	return err
}

type span struct{ start, end int }

func (m *masker) matchesBefore(n int) []span {
	var matches []span
	for _, secret := range m.secrets {
		for from := 0; from < n; from++ {
			i := bytes.Index(m.held[from:], secret)
			from += i
			if i < 0 || from >= n {
				break
			}
			matches = append(matches, span{from, from + len(secret)})
		}
	}
	slices.SortFunc(matches, func(a, b span) int { return a.start - b.start })
	return matches
}
