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
	// Named matter only by whether they are a file, a link, a folder or absent.
	Named []string `json:"named,omitempty"`
	// Listed are the folders whose names were read.
	Listed []string `json:"listed,omitempty"`
	// Written were created, changed, renamed or removed.
	Written []string `json:"written,omitempty"`
	// Dated are those of them of which only the times were set.
	Dated []string `json:"dated,omitempty"`
	// Strayed are the files of the user's work tree that were read or run, relative to it.
	Strayed []string `json:"strayed,omitempty"`
	// Incomplete says why the command may have depended on more, and is empty if it cannot have.
	Incomplete string `json:"incomplete,omitempty"`
	// Server is the address of a local server that the command talked to, and that was not traced with it.
	Server string `json:"server,omitempty"`
	// Unmet names a test runner that started, and was not met.
	Unmet string `json:"unmet,omitempty"`

	// Writers names, for a part of a trace, the other units that wrote files outside the folder which it then used.
	Writers []string `json:"writers,omitempty"`
	// Elsewhere has, for a part of a trace, the names of the files outside the folder that it used. They are
	// without their folders, since a home or a temporary folder differs between machines.
	Elsewhere []string `json:"elsewhere,omitempty"`
	// Left are those of them that a unit wrote, and that were still there at the end.
	Left []string `json:"left,omitempty"`
	// RanItself is true for a unit that ran, read or linked to the first program that it started, once more.
	RanItself bool `json:"ranItself,omitempty"`

	// Units holds the part of this trace that each named unit made. See [UnitMark].
	Units map[string]*Trace `json:"units,omitempty"`
	// Outside is the part that no unit made. It is nil if there are no units.
	Outside *Trace `json:"outside,omitempty"`
}

// UnitMark is followed by a percent-encoded name. By a stat or access of that path, a process
// makes itself and its future descendants part of that unit. With no name, it leaves its unit.
//
// Options may follow, after a "?" and joined by "&":
//
//   - names: from now on a stat or access binds only a name. It is for a runner's search for files.
//   - thread: only the calling thread is marked, until it gives the option return.
//   - child=ID: that child process of the caller is marked, and not the caller.
const UnitMark = "/.claude-foundation/unit/"

// ReadGit starts a [Trace.Incomplete] whose only cause is the use of git's data. Every write was still seen.
const ReadGit = "it read git's data"
