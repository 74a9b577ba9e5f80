//go:build linux && (amd64 || arm64)

package observe

import (
	"maps"
	"slices"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// newestCall is the last system call that the tables were checked against.
// Later ones are refused, and so are those of the x32 table, which count from 1<<30.
const newestCall = unix.SYS_RSEQ_SLICE_YIELD

// refusedCalls reach files or sockets without naming them. They fail as on a
// kernel that lacks them, so that programs fall back to calls that are watched.
var refusedCalls = []uint32{
	unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER,
	unix.SYS_OPEN_BY_HANDLE_AT, unix.SYS_PIDFD_GETFD, unix.SYS_FANOTIFY_INIT,
	unix.SYS_ACCT, unix.SYS_SWAPON, unix.SYS_QUOTACTL, unix.SYS_QUOTACTL_FD, unix.SYS_BPF,
}

const (
	allow  = unix.SECCOMP_RET_ALLOW
	notify = unix.SECCOMP_RET_USER_NOTIF
	refuse = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	kill   = unix.SECCOMP_RET_KILL_PROCESS
)

// Offsets in the kernel's struct seccomp_data.
const (
	numberOffset = 0
	archOffset   = 4
	argsOffset   = 16
)

// filter is the program by which the kernel answers each call. The first rule that fits decides.
func filter() []bpf.Instruction {
	load := func(offset uint32) bpf.Instruction { return bpf.LoadAbsolute{Off: offset, Size: 4} }
	loadArg := func(i uint32) bpf.Instruction { return load(argsOffset + 8*i) }
	answer := func(action uint32) bpf.Instruction { return bpf.RetConstant{Val: action} }
	when := func(test bpf.JumpTest, value uint32, then ...bpf.Instruction) []bpf.Instruction {
		return append([]bpf.Instruction{bpf.JumpIf{Cond: test, Val: value, SkipFalse: uint8(len(then))}}, then...)
	}
	notifyOnlyIf := func(operand []bpf.Instruction, test bpf.JumpTest, value uint32) []bpf.Instruction {
		return slices.Concat(operand, when(test, value, answer(notify)), []bpf.Instruction{answer(allow)})
	}
	addressSize := []bpf.Instruction{loadArg(5)}
	// The top two bits of an ioctl's request say which way its data goes.
	direction := []bpf.Instruction{loadArg(1), bpf.ALUOpConstant{Op: bpf.ALUOpShiftRight, Val: 30}}
	const toKernel = 1

	program := slices.Concat(
		// A program on a foreign table could not even exit if its calls merely failed.
		[]bpf.Instruction{load(archOffset)},
		when(bpf.JumpNotEqual, nativeArch, answer(kill)),
		[]bpf.Instruction{load(numberOffset)},
		when(bpf.JumpGreaterThan, newestCall, answer(refuse)),
		// Sends without an address, and ioctls that only ask, are frequent and tell nothing.
		when(bpf.JumpEqual, unix.SYS_SENDTO, notifyOnlyIf(addressSize, bpf.JumpNotEqual, 0)...),
		when(bpf.JumpEqual, unix.SYS_IOCTL, notifyOnlyIf(direction, bpf.JumpEqual, toKernel)...),
	)
	for _, number := range slices.Sorted(maps.Keys(watchedCalls())) {
		program = append(program, when(bpf.JumpEqual, number, answer(notify))...)
	}
	for _, number := range refusedCalls {
		program = append(program, when(bpf.JumpEqual, number, answer(refuse))...)
	}
	return append(program, answer(allow))
}

// installFilter filters the calling thread and all that descends from it.
func installFilter() (listener int, err error) {
	code, err := bpf.Assemble(filter())
	if err != nil {
		return 0, err
	}
	program := unix.SockFprog{Len: uint16(len(code)), Filter: (*unix.SockFilter)(unsafe.Pointer(&code[0]))}
	install := func(flags uintptr) (uintptr, unix.Errno) {
		flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
		return fd, errno
	}
	// Since Linux 5.19, a signal need not interrupt a call that the observer is looking at.
	fd, errno := install(unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errno == unix.EINVAL {
		fd, errno = install(0)
	}
	if errno != 0 {
		return 0, errno
	}
	return int(fd), nil
}
