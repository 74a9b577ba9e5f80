package capture

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

const (
	manifestMember    = "manifest.json"
	correlationMember = "correlation-report.json"
	descriptorsMember = "coverage-descriptors.json"
	kernelMember      = "layers/kernel.ndjson"
)

// Limits on an unpacked archive. Assay's own hold eight members and a few kilobytes.
const (
	maxEntries = 256
	maxBytes   = 512 << 20
)

var errTooLarge = fmt.Errorf("over the limit of %d entries or %d MiB unpacked", maxEntries, maxBytes>>20)

// members is an archive's content by path.
type members map[string][]byte

// collector gathers members within the limits.
type collector struct {
	files   members
	entries int
	bytes   int64
}

func (c *collector) add(name string, info fs.FileInfo, read func() ([]byte, error)) (err error) {
	name = path.Clean(name)
	_, seen := c.files[name]
	c.entries++
	switch {
	case c.entries > maxEntries || info.Size() > maxBytes-c.bytes:
		err = errTooLarge
	case info.IsDir() || strings.HasPrefix(path.Base(name), "."):
		// Repacking adds folders, and file managers add files such as .DS_Store.
	case !info.Mode().IsRegular() || !fs.ValidPath(name):
		err = errors.New("not a regular file inside the archive")
	case seen:
		err = errors.New("appears twice")
	default:
		c.files[name], err = read()
	}
	c.bytes += info.Size()
	return inMember(name, err)
}

func readTarball(content io.Reader) (members, error) {
	unzipped, err := gzip.NewReader(content)
	if err != nil {
		return nil, err
	}
	c := collector{files: members{}}
	entries := tar.NewReader(unzipped)
	last := "the start"
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			// Only reading to its end checks the gzip stream's own checksum.
			_, err = io.Copy(io.Discard, io.LimitReader(unzipped, maxBytes))
			if err == nil {
				return c.files, nil
			}
		}
		if err != nil {
			return nil, fmt.Errorf("damaged after %s: %w", last, err)
		}
		read := func() ([]byte, error) { return io.ReadAll(entries) }
		if err := c.add(header.Name, header.FileInfo(), read); err != nil {
			return nil, err
		}
		last = fmt.Sprintf("member %q", header.Name)
	}
}

func readFolder(folder fs.FS) (members, error) {
	if _, err := fs.Stat(folder, manifestMember); err != nil {
		return nil, inMember(manifestMember, errMissing)
	}
	c := collector{files: members{}}
	return c.files, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return c.add(name, info, func() ([]byte, error) { return fs.ReadFile(folder, name) })
	})
}

var errMissing = errors.New("missing")

func inMember(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("member %q: %w", name, err)
}
