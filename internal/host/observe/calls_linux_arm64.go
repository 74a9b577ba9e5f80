package observe

import (
	"debug/elf"

	"golang.org/x/sys/unix"
)

const (
	nativeArch    = unix.AUDIT_ARCH_AARCH64
	nativeMachine = elf.EM_AARCH64
)

// olderCalls is empty: arm64 has only the "at" forms.
func olderCalls() map[uint32]handler { return nil }

func olderLookups() map[uint32]func(tracing) { return nil }
