// Package cachefile keeps files that only save time. A reader gets exactly what
// a writer wrote or nothing: a torn, garbled or foreign file is a miss.
package cachefile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"
)

// Read returns the content that Write stored, or nil.
func Read(path string) []byte {
	file, size, err := Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data := make([]byte, size)
	if _, err := io.ReadFull(file, data); err != nil || size < crc32.Size {
		return nil
	}
	content, sum := data[:size-crc32.Size], data[size-crc32.Size:]
	if crc32.ChecksumIEEE(content) != binary.LittleEndian.Uint32(sum) {
		return nil
	}
	return content
}

// Open opens a cache file for a reader that checks the parts it uses itself.
func Open(path string) (file *os.File, size int64, err error) {
	file, err = os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || !IsOurs(info) {
		file.Close()
		return nil, 0, errors.Join(os.ErrPermission, err)
	}
	return file, info.Size(), nil
}

// Writer takes the content of a cache file. A failure shows in the result of Write.
type Writer struct{ buffer *bufio.Writer }

// Bytes appends data.
func (w Writer) Bytes(data []byte) { _, _ = w.buffer.Write(data) }

// Text appends text.
func (w Writer) Text(text string) { _, _ = w.buffer.WriteString(text) }

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 64<<10) }}

// Write replaces the file at path with what fill writes, private to the user,
// and reports whether it could.
func Write(path string, fill func(Writer)) bool {
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return false
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return false
	}
	sum := crc32.NewIEEE()
	w := buffers.Get().(*bufio.Writer)
	defer buffers.Put(w)
	w.Reset(io.MultiWriter(file, sum))
	fill(Writer{w})
	err = errors.Join(w.Flush(), binary.Write(file, binary.LittleEndian, sum.Sum32()), file.Close())
	if err != nil || os.Rename(file.Name(), path) != nil {
		os.Remove(file.Name())
		return false
	}
	return true
}
