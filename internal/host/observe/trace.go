package observe

// Trace is what a command did to the files under one folder. Its paths are
// sorted, relative to that folder and slash-separated; the folder itself is ".".
// A path is listed whether or not the file existed. A symbolic link on the way
// to a file is listed as read, and the file under its real path.
type Trace struct {
	// Read were opened for reading, or run.
	Read []string `json:"read,omitempty"`
	// Asked were only asked about, as by stat, access or readlink.
	Asked []string `json:"asked,omitempty"`
	// Listed are the folders whose names were read.
	Listed []string `json:"listed,omitempty"`
	// Written were created, changed, renamed or removed.
	Written []string `json:"written,omitempty"`
	// Incomplete says why the command may have depended on more, and is empty if it cannot have.
	Incomplete string `json:"incomplete,omitempty"`
}
