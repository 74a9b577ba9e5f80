package runner

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
)

// Built has the [StateOf] some paths in a build folder, by their names from the checkout.
// A name that ends in a slash stands for the folder's listing.
//
// What such a file was made from is known only for the build as a whole. Its content says exactly
// whether an edit has reached it, but only once the build is done: so it is the runner that compares.
type Built map[string]string

// Changed names the first path that is no longer in its state, or is empty.
func (b Built) Changed(root string) (first string) {
	for name, state := range b {
		if (first == "" || name < first) && StateOf(root, name) != state {
			first = name
		}
	}
	return first
}

// StateOf digests a path of [Built]. It is empty for one that is absent.
func StateOf(root, name string) string {
	path := root + "/" + name
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	digest := sha256.New()
	fmt.Fprintln(digest, info.Mode())
	switch {
	case name[len(name)-1] == '/':
		var entries []os.DirEntry
		entries, err = os.ReadDir(path)
		fmt.Fprintln(digest, entries)
	case info.Mode().IsRegular():
		err = copyFile(digest, path)
	}
	fmt.Fprintln(digest, err)
	return hex.EncodeToString(digest.Sum(nil)[:16])
}

func copyFile(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}
