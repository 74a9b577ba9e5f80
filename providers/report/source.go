package report

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Opener gives a file's bytes, each time from the start.
type Opener func() (io.ReadCloser, error)

// source is a file to read, as UTF-8.
type source struct {
	io.Reader
	// named is true when the user gave the format, and so vouches for what surrounds the report.
	named bool
	// alreadyRead counts toward MaxDocument.
	alreadyRead int
}

// withText opens a file as UTF-8, whatever its byte order mark says it is in.
func withText(open Opener, use func(io.Reader) error) error {
	file, err := open()
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	defer file.Close()
	return withBuffer(file, func(buffered *bufio.Reader) error {
		return use(transform.NewReader(buffered, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	})
}

// buffers are reused, since a build can write thousands of small reports.
var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, headSize) }}

func withBuffer(r io.Reader, use func(*bufio.Reader) error) error {
	buffered := buffers.Get().(*bufio.Reader)
	defer buffers.Put(buffered)
	buffered.Reset(r)
	return use(buffered)
}

// countedAsRead is how much of MaxDocument to count as read at the start. A file that is
// known to be too large may use only its head, so that it is refused without being read.
func countedAsRead(open Opener) int {
	file, err := open()
	if err != nil {
		return 0
	}
	defer file.Close()
	if onDisk, is := file.(fs.File); is {
		if info, err := onDisk.Stat(); err == nil && info.Size() > MaxDocument {
			return MaxDocument - headSize
		}
	}
	return 0
}

// bounded fails past a size, where io.LimitReader would report the end of the file.
type bounded struct {
	io.Reader
	limit, read int
}

type tooLarge int

func (t tooLarge) Error() string { return fmt.Sprintf("is larger than %d MB", t>>20) }

func (b *bounded) Read(p []byte) (int, error) {
	if b.read > b.limit {
		return 0, tooLarge(b.limit)
	}
	n, err := b.Reader.Read(p)
	b.read += n
	return n, err
}
