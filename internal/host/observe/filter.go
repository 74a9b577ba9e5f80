//go:build linux && (amd64 || arm64)

package observe

import (
	"slices"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// newestCall is the last system call that the tables were checked against.
const newestCall = unix.SYS_RSEQ_SLICE_YIELD

const (
	allow  = unix.SECCOMP_RET_ALLOW
	notify = unix.SECCOMP_RET_USER_NOTIF
)

// Offsets in the kernel's struct seccomp_data.
const (
	numberOffset = 0
	archOffset   = 4
	argsOffset   = 16
)

// filter is the program by which the kernel answers each call. The first rule that fits decides.
func filter(watched []uint32) []bpf.Instruction {
	load := func(offset uint32) bpf.Instruction { return bpf.LoadAbsolute{Off: offset, Size: 4} }
	loadArg := func(i uint32) bpf.Instruction { return load(argsOffset + 8*i) }
	answer := func(action uint32) bpf.Instruction { return bpf.RetConstant{Val: action} }
	when := func(test bpf.JumpTest, value uint32, then ...bpf.Instruction) []bpf.Instruction {
		return append([]bpf.Instruction{bpf.JumpIf{Cond: test, Val: value, SkipFalse: uint8(len(then))}}, then...)
	}
	notifyOnlyIf := func(operand []bpf.Instruction, test bpf.JumpTest, value uint32) []bpf.Instruction {
		return slices.Concat(operand, when(test, value, answer(notify)), []bpf.Instruction{answer(allow)})
	}
	arg := func(i uint32) []bpf.Instruction { return []bpf.Instruction{loadArg(i)} }
	// The top two bits of an ioctl's request say which way its data goes.
	direction := []bpf.Instruction{loadArg(1), bpf.ALUOpConstant{Op: bpf.ALUOpShiftRight, Val: 30}}
	const toKernel = 1
	// Most uses of these calls tell nothing, such as a send without an address.
	narrower := map[uint32][]bpf.Instruction{
		unix.SYS_SENDTO:  notifyOnlyIf(arg(5), bpf.JumpNotEqual, 0),
		unix.SYS_IOCTL:   notifyOnlyIf(direction, bpf.JumpEqual, toKernel),
		unix.SYS_SECCOMP: notifyOnlyIf(arg(1), bpf.JumpBitsSet, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER),
		unix.SYS_PTRACE:  notifyOnlyIf(arg(3), bpf.JumpBitsSet, unix.PTRACE_O_TRACESECCOMP),
		unix.SYS_RT_SIGACTION: slices.Concat(
			arg(0), when(bpf.JumpEqual, uint32(unix.SIGCHLD), answer(notify)),
			notifyOnlyIf(nil, bpf.JumpEqual, uint32(unix.SIGALRM)),
		),
	}

	program := slices.Concat(
		[]bpf.Instruction{load(archOffset)},
		when(bpf.JumpNotEqual, nativeArch, answer(notify)),
		[]bpf.Instruction{load(numberOffset)},
		when(bpf.JumpGreaterThan, newestCall, answer(notify)),
	)
	for _, number := range watched {
		rule, narrowed := narrower[number]
		if !narrowed {
			rule = []bpf.Instruction{answer(notify)}
		}
		program = append(program, when(bpf.JumpEqual, number, rule...)...)
	}
	return append(program, answer(allow))
}

// installFilter filters the calling thread and all that descends from it.
func installFilter(watched []uint32) (listener, error) {
	code, err := bpf.Assemble(filter(watched))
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
	return listener(fd), nil
}
