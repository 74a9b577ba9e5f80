package packet

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"
)

// The folders that OpenSpec keeps, from the repository root.
const (
	Folder        = "openspec/changes"
	ArchiveFolder = Folder + "/archive"
	SpecsFolder   = "openspec/specs"
)

// MaxID is the greatest length of a change's id.
const MaxID = 64

// Ref names a packet without reading it.
type Ref struct {
	// ID is the folder's name, less the date if it is archived.
	ID       string `json:"id"`
	Dir      string `json:"dir"`
	Archived bool   `json:"archived,omitempty"`
}

// RefOf names the packet in a folder, given from the repository root.
func RefOf(dir string) Ref {
	dir = path.Clean(dir)
	ref := Ref{ID: path.Base(dir), Dir: dir, Archived: path.Dir(dir) == ArchiveFolder}
	const date = time.DateOnly + "-"
	if ref.Archived && len(ref.ID) > len(date) {
		if _, err := time.Parse(date, ref.ID[:len(date)]); err == nil {
			ref.ID = ref.ID[len(date):]
		}
	}
	return ref
}

// Active lists the packets that are not archived, by name.
func Active(fsys fs.FS) ([]Ref, error) { return list(fsys, Folder) }

// Archived lists the archived packets, oldest first.
func Archived(fsys fs.FS) ([]Ref, error) { return list(fsys, ArchiveFolder) }

func list(fsys fs.FS, folder string) ([]Ref, error) {
	entries, err := fs.ReadDir(fsys, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("listing changes: %w", err)
	}
	var refs []Ref
	for _, entry := range entries {
		dir := folder + "/" + entry.Name()
		if dir != ArchiveFolder && !strings.HasPrefix(entry.Name(), ".") && mayBeFolder(fsys, dir, entry) {
			refs = append(refs, RefOf(dir))
		}
	}
	return refs, nil
}

// mayBeFolder counts a link that cannot be followed, so that reading the packet says what is wrong.
func mayBeFolder(fsys fs.FS, name string, entry fs.DirEntry) bool {
	if entry.Type() != fs.ModeSymlink {
		return entry.IsDir()
	}
	info, err := fs.Stat(fsys, name)
	return err != nil || info.IsDir()
}

// ValidID says why id cannot name a new change. Existing folders may have any name.
func ValidID(id string) error {
	slug := Slug(id)
	switch {
	case slug == path.Base(ArchiveFolder):
		return fmt.Errorf("%q is the folder of archived changes; choose another id", id)
	case slug == "":
		return fmt.Errorf("%q is not a change id: use lower-case letters, digits and hyphens, as in add-profile", id)
	case slug != id:
		return fmt.Errorf("%q is not a change id: use at most %d lower-case letters, digits and hyphens, as in %s",
			id, MaxID, slug)
	}
	return nil
}

// Slug makes an id from the ASCII letters and digits of text; it may be empty.
func Slug(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && !isDigit(r) })
	slug := strings.Join(words, "-")
	return strings.TrimSuffix(slug[:min(len(slug), MaxID)], "-")
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
