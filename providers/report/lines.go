package report

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var lineBuffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, MaxLine) }}

// eachLine calls visit with each line, without its ending and cut at MaxLine. The
// bytes are valid only during the call.
func eachLine(text io.Reader, visit func(line []byte) error) error {
	buffered := lineBuffers.Get().(*bufio.Reader)
	defer lineBuffers.Put(buffered)
	buffered.Reset(text)
	continued := false
	for {
		line, more, err := buffered.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("cannot be read: %w", err)
		}
		if !continued {
			if err := visit(bytes.TrimRight(line, " \t\r")); err != nil {
				return err
			}
		}
		continued = more
	}
}

// plainLines is eachLine for output that may be coloured.
func plainLines(text io.Reader, visit func(line string) error) error {
	return eachLine(text, func(line []byte) error { return visit(uncoloured(string(line))) })
}

// isBanner reports whether a line is blank, or is what npm, yarn and go print before a runner starts.
func isBanner(line string) bool {
	return strings.TrimSpace(line) == "" ||
		strings.HasPrefix(line, "> ") || strings.HasPrefix(line, "$ ") || strings.HasPrefix(line, "go: ")
}

func firstLine(head string) string {
	for line := range strings.Lines(head) {
		if !isBanner(line) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
