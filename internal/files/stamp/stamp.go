// Package stamp tells from a file's metadata that it has not changed. It relies
// on the change time, which no program can put back, and never vouches for a
// file so young that a second write could fall in the same clock tick.
package stamp

import (
	"io/fs"
	"time"
)

// Stamp is the metadata that any write to a file alters. Times are in nanoseconds.
type Stamp struct {
	Changed, Modified int64
	Size              int64
	Inode             uint64
}

// Info is a file's stamp with its type and permissions.
type Info struct {
	Stamp
	Mode fs.FileMode
}

const (
	fineTick   = 20 * time.Millisecond // kernels stamp files from a clock that lags by up to 16 ms
	coarseTick = 2*time.Second + fineTick
)

// IsReliable reports whether every write made after now will alter the stamp.
func (s Stamp) IsReliable(now time.Time) bool {
	tick := fineTick
	if s.Changed%int64(10*time.Millisecond) == 0 {
		tick = coarseTick // FAT, HFS+ and ext3 keep no fine times
	}
	return s.Changed < now.Add(-tick).UnixNano()
}
