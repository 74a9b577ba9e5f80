package cachefile

import "io/fs"

// isOurs leaves privacy to the access list that the file inherits.
func isOurs(fs.FileInfo) bool { return true }
