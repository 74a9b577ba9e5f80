//go:build unix

package land

import "syscall"

// ownGroup keeps the signals that are sent to this command's group from a child.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
