// Package disk answers small questions about files, for callers to whom any error means "no" or "nothing".
package disk

import (
	"io"
	"os"
)

// Has reports whether there is anything at a path, even a link that leads nowhere.
func Has(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Resolves reports whether a path leads to a file or a folder.
func Resolves(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// End reads the last bytes of a file, up to a size.
func End(path string, size int64) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = file.Seek(-size, io.SeekEnd) // A shorter file is read from its start.
	data, _ := io.ReadAll(io.LimitReader(file, size))
	return string(data)
}
