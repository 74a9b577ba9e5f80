package receipt

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
)

const (
	// largestInline is the size up to which a part is kept inside its run.
	largestInline = 4 << 10
	// largestPart bounds what is unpacked, since a small file can hold a huge one.
	largestPart = 1 << 30
)

// Part is a piece of a run that may be large, such as its list of tests. A large
// one is compressed into a file beside the run, so that reading the run stays cheap.
type Part struct {
	Inline JSON `json:"inline,omitempty"`
	// File is the digest of that file.
	File Digest `json:"file,omitempty"`
}

// IsZero is true for a part that a run does not have.
func (p Part) IsZero() bool { return p.File == "" && len(p.Inline) == 0 }

// NewPart makes a part of some JSON, and gives the content of its file if it needs one.
func NewPart(encoded JSON) (part Part, file []byte) {
	if len(encoded) <= largestInline {
		return Part{Inline: encoded}, nil
	}
	file = pack(encoded)
	return Part{File: hash(file)}, file
}

// JSON gives back what the part was made of. file is the content of its file, if it has one.
func (p Part) JSON(file []byte) (JSON, error) {
	if p.File == "" {
		return p.Inline, nil
	}
	if hash(file) != p.File {
		return nil, errors.New("a part of it is missing or damaged")
	}
	return unpack(file)
}

func pack(data []byte) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write(data) // A buffer takes every write.
	_ = w.Close()
	return packed.Bytes()
}

func unpack(file []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, largestPart))
}
