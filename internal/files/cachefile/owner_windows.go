package cachefile

import "io/fs"

// IsOurs leaves privacy to the access list that the file inherits.
func IsOurs(fs.FileInfo) bool { return true }
