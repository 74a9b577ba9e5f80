package render

import (
	"bytes"
	"io"
	"os"
)

// followChunk bounds what is held of a log, and so the length of a line.
const followChunk = 256 << 10

// follower reads a log as it grows. It keeps no file open, so that the run can remove it.
type follower struct {
	path   string
	offset int64
}

// read passes on the whole lines written since the last call or, at the end, all that is left.
func (f *follower) read(ended bool, take func(lines []byte)) {
	file, err := os.Open(f.path)
	if err != nil {
		return
	}
	defer file.Close()
	// Stop at the present size, however fast the command writes.
	size, _ := file.Seek(0, io.SeekEnd)
	for f.offset < size {
		chunk := make([]byte, min(size-f.offset, followChunk))
		n, _ := file.ReadAt(chunk, f.offset)
		if whole := bytes.LastIndexByte(chunk[:n], '\n') + 1; whole > 0 || !ended && n < followChunk {
			n = whole
		}
		if n == 0 {
			return
		}
		take(chunk[:n])
		f.offset += int64(n)
	}
}
