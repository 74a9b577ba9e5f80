package observe

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"

	"claude-foundation/internal/effects/cell"
)

func TestOlderCallsThatWriteAreSeen(t *testing.T) {
	const a, fresh = "src/a.txt", "src/new"
	expectWrites(t, map[string][]string{
		"open":      callArgs(unix.SYS_OPEN, a, unix.O_WRONLY),
		"creat":     callArgs(unix.SYS_CREAT, fresh, 0o644),
		"mkdir":     callArgs(unix.SYS_MKDIR, fresh, 0o755),
		"mknod":     callArgs(unix.SYS_MKNOD, fresh, unix.S_IFIFO|0o644),
		"symlink":   callArgs(unix.SYS_SYMLINK, "anywhere", fresh),
		"link":      callArgs(unix.SYS_LINK, "tmp/scratch", fresh),
		"rename":    callArgs(unix.SYS_RENAME, "tmp/scratch", fresh),
		"unlink":    callArgs(unix.SYS_UNLINK, a),
		"rmdir":     callArgs(unix.SYS_RMDIR, "src/empty"),
		"chmod":     callArgs(unix.SYS_CHMOD, a, 0o600),
		"chown":     callArgs(unix.SYS_CHOWN, a, -1, -1),
		"lchown":    callArgs(unix.SYS_LCHOWN, a, -1, -1),
		"utime":     callArgs(unix.SYS_UTIME, a),
		"utimes":    callArgs(unix.SYS_UTIMES, a),
		"futimesat": callArgs(unix.SYS_FUTIMESAT, "<"+a),
	})
}

func TestA32BitProgramCannotBeObserved(t *testing.T) {
	const base, headers = 0x8048000, 52 + 32
	exit7 := []byte{0xb8, 1, 0, 0, 0, 0xbb, 7, 0, 0, 0, 0xcd, 0x80} // mov eax,1; mov ebx,7; int 0x80
	size := uint32(headers + len(exit7))
	var program bytes.Buffer
	for _, part := range []any{
		elf.Header32{
			Ident: [16]byte{0x7f, 'E', 'L', 'F', 1, 1, 1}, Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_386),
			Version: 1, Entry: base + headers, Phoff: 52, Ehsize: 52, Phentsize: 32, Phnum: 1,
		},
		elf.Prog32{Type: uint32(elf.PT_LOAD), Vaddr: base, Filesz: size, Memsz: size, Flags: uint32(elf.PF_R | elf.PF_X), Align: pageSize},
		exit7,
	} {
		must(binary.Write(&program, binary.LittleEndian, part))
	}
	p := newProject(t)
	p.file("foreign", program.String())
	plain := p.command(filepath.Join(p.root, "foreign"))
	if err := plain.Run(); errors.Is(err, unix.ENOEXEC) {
		t.Skip("this kernel runs no 32-bit programs")
	}
	assert.Equal(t, 7, plain.ProcessState.ExitCode())
	assert.Equal(t, 7, exitOf(p.observer("./foreign")))
	p.expect(cell.Undecided, p.capture(), noNetwork, "the capture is clipped")
	assert.Contains(t, p.traced("./foreign").Hindered, "32-bit")
}

func TestOlderLookupsAreTraced(t *testing.T) {
	const a = "src/a.txt"
	expectAsked(t, a, map[string][]string{
		"stat":     callArgs(unix.SYS_STAT, a),
		"lstat":    callArgs(unix.SYS_LSTAT, a),
		"access":   callArgs(unix.SYS_ACCESS, a),
		"readlink": callArgs(unix.SYS_READLINK, a),
	})
	assert.Equal(t, []string{"src"}, newProject(t).traceAct(callArgs(unix.SYS_GETDENTS, "<src")...).Listed)
}
