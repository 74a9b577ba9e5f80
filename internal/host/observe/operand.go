//go:build linux && (amd64 || arm64)

package observe

import "golang.org/x/sys/unix"

// operand is how a call names a file.
type operand struct {
	// folder is the descriptor that a relative name starts from.
	folder int32
	name   string
	// itself makes an empty name mean the descriptor in folder.
	itself   bool
	noFollow bool
	// rooted makes folder the root for absolute names and links.
	rooted bool
}

// named is a file by its name, from the caller's working folder.
func named(name string) operand { return operand{folder: unix.AT_FDCWD, name: name} }

// path is the name in one argument.
func (c *call) path(argument int) operand { return named(c.text(c.args[argument])) }

// at is the descriptor in one argument, with the name in the next.
func (c *call) at(argument int) operand {
	return operand{folder: int32(c.args[argument]), name: c.text(c.args[argument+1])}
}

// fd is the open file in the first argument.
func (c *call) fd() operand {
	return operand{folder: int32(c.args[0]), itself: true}
}

// with applies AT_ flags.
func (o operand) with(flags uint64) operand {
	o.itself = flags&unix.AT_EMPTY_PATH != 0
	o.noFollow = flags&unix.AT_SYMLINK_NOFOLLOW != 0
	return o
}

// entry means the name itself, even if it is a symbolic link.
func (o operand) entry() operand {
	o.noFollow = true
	return o
}
