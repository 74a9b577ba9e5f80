// Package capture reads and writes Assay's archives of a run. What it returns
// matched its digests, and an archive's word about its own coverage counts only
// when the caller vouches that this tool's observer wrote it.
package capture

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"claude-foundation/contracts"
	"claude-foundation/internal/effects/cell"
)

// Read reads a tar.gz, an unpacked folder, or the single JSON file of Assay's
// worked example. Whatever the archive says, it gets Assay's built-in descriptors.
func Read(path string) (cell.Capture, error) {
	capture, _, err := load(path)
	if err != nil {
		return cell.Capture{}, fmt.Errorf("archive %s: %w", path, err)
	}
	capture.Descriptors = cell.BuiltIn(capture.Health)
	return capture, nil
}

// ReadOwn reads an archive that the observer has just written, with the descriptors it holds.
func ReadOwn(path string) (cell.Capture, error) {
	capture, files, err := load(path)
	var descriptors []cell.Descriptor
	if err == nil {
		err = files.decode(descriptorsMember, &descriptors)
	}
	if err != nil {
		return cell.Capture{}, fmt.Errorf("archive %s: %w", path, err)
	}
	capture.Descriptors = map[contracts.Dimension]cell.Descriptor{}
	for _, descriptor := range descriptors {
		capture.Descriptors[descriptor.Dimension] = descriptor
	}
	return capture, nil
}

func load(path string) (cell.Capture, members, error) {
	files, err := unpack(path)
	if err != nil {
		return cell.Capture{}, nil, err
	}
	capture, err := files.capture()
	return capture, files, err
}

// unpack returns the members of an archive in any form, verified where the form has digests.
func unpack(path string) (members, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var files members
	content := bufio.NewReader(file)
	magic, _ := content.Peek(2)
	switch {
	case info.IsDir():
		files, err = readFolder(os.DirFS(path))
	case bytes.Equal(magic, []byte{0x1f, 0x8b}):
		files, err = readTarball(content)
	case info.Size() > maxBytes:
		return nil, errTooLarge
	default:
		return readExample(content)
	}
	if err != nil {
		return nil, err
	}
	return files, files.verify()
}

func readExample(content io.Reader) (members, error) {
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(content, maxBytes), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	var example struct {
		Health  jsontext.Value `json:"observation_health"`
		Surface jsontext.Value `json:"capability_surface"`
	}
	if err := decode(text, &example, "observation_health", "capability_surface"); err != nil {
		return nil, fmt.Errorf("neither a tar.gz nor an Assay archive in JSON: %w", err)
	}
	return members{cell.HealthMember: example.Health, cell.SurfaceMember: example.Surface}, nil
}
