package contracts

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// source is a file being edited: where its nodes lie, and how it was saved.
type source struct {
	// text has "\n" for every line end; saved is the same with the file's own.
	text, saved string
	encoding    encoding.Encoding
	// lines holds the offset in text of each line, as the parser counts them.
	lines []int
}

func newSource(file []byte) (*source, error) {
	if len(file) > MaxFileSize {
		return nil, fmt.Errorf("the file is larger than %d MiB", MaxFileSize>>20)
	}
	saved, err := decode(file)
	s := &source{text: withLineFeeds(saved), saved: saved, encoding: encoding.Nop, lines: []int{0}}
	switch {
	case bytes.HasPrefix(file, []byte(byteOrderMark)):
		s.encoding = unicode.UTF8BOM
	case bytes.HasPrefix(file, []byte{0xFF, 0xFE}):
		s.encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(file, []byte{0xFE, 0xFF}):
		s.encoding = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	json := isJSON(s.text)
	for i, r := range s.text {
		if r == '\n' || !json && (r == '\u0085' || r == '\u2028' || r == '\u2029') {
			s.lines = append(s.lines, i+utf8.RuneLen(r))
		}
	}
	return s, err
}

// splice replaces text[from:to].
type splice struct {
	from, to int
	text     string
}

// patched is the file with these splices, saved as it was.
func (s *source) patched(splices []splice) ([]byte, error) {
	lineEnd := "\n"
	if i := strings.IndexAny(s.saved, "\r\n"); i >= 0 && s.saved[i] == '\r' {
		lineEnd = "\r"
		if strings.HasPrefix(s.saved[i:], "\r\n") {
			lineEnd = "\r\n"
		}
	}
	// take cuts from the saved text what stands for s.text[at:to].
	rest, at := s.saved, 0
	take := func(to int) (taken string) {
		size := 0
		for ; at < to; at, size = at+1, size+1 {
			if strings.HasPrefix(rest[size:], "\r\n") {
				size++
			}
		}
		taken, rest = rest[:size], rest[size:]
		return taken
	}
	var out bytes.Buffer
	slices.SortStableFunc(splices, func(a, b splice) int { return a.from - b.from })
	for _, edit := range splices {
		out.WriteString(take(edit.from))
		out.WriteString(strings.ReplaceAll(edit.text, "\n", lineEnd))
		take(edit.to)
	}
	out.WriteString(rest)
	return s.encoding.NewEncoder().Bytes(out.Bytes())
}

// started is a file that had no document, with the start of one after its comments.
func (s *source) started(firstLine string) ([]byte, error) {
	start := firstLine + "\n"
	if s.text != "" && !strings.HasSuffix(s.text, "\n") {
		start = "\n" + start
	}
	return s.patched([]splice{{len(s.text), len(s.text), start}})
}
