//go:build linux && (amd64 || arm64)

package observe

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// acts are the things that the test binary can do under observation.
func acts() map[string]func(args []string) error {
	return map[string]func([]string) error{
		"call":   rawCall,
		"dial":   func(args []string) error { return value(net.Dial(args[0], args[1])).Close() },
		"listen": func(args []string) error { return value(net.Listen(args[0], args[1])).Close() },
		"bind":   func(args []string) error { return value(net.ListenPacket(args[0], args[1])).Close() },
		"send":   func(args []string) error { return sendBy(args[0], netip.MustParseAddrPort(args[1])) },
		// serve NETWORK ADDRESS CMD... runs the command, with the server's address as its last argument.
		"serve": func(args []string) error {
			server := value(net.Listen(args[0], args[1]))
			defer server.Close()
			return exec.Command(args[2], append(args[3:], server.Addr().String())...).Run()
		},
		// alarms asks about a file while signals arrive whose handler does not restart calls.
		"alarms": func([]string) error {
			var action [4]uint64
			sigaction := func(to, from *[4]uint64) {
				_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(unix.SIGALRM),
					uintptr(unsafe.Pointer(to)), uintptr(unsafe.Pointer(from)), 8, 0, 0)
			}
			sigaction(nil, &action)
			action[1] &^= restartFlag
			sigaction(&action, nil)
			often := unix.Timeval{Usec: 200}
			value(unix.Setitimer(unix.ItimerReal, unix.Itimerval{Interval: often, Value: often}))
			for range 1_000_000 {
				if errors.Is(unix.Access("src", 0), unix.EINTR) {
					return nil
				}
			}
			return errors.New("no call was interrupted")
		},
		"undumpable": func([]string) error {
			must(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
			return os.WriteFile("src/a.txt", nil, 0)
		},
		"mmap": func([]string) error {
			fd := value(unix.Open("src/a.txt", unix.O_RDWR, 0))
			value(unix.Mmap(fd, 0, 1, unix.PROT_WRITE, unix.MAP_SHARED))[0] = 'x'
			return unix.Close(fd)
		},
		"openat2": func([]string) error {
			how := unix.OpenHow{Flags: unix.O_WRONLY, Resolve: unix.RESOLVE_IN_ROOT}
			_, err := unix.Openat2(value(unix.Open("src", unix.O_PATH, 0)), "/../a.txt", &how)
			return err
		},
		"memfd": func([]string) error {
			fd := value(unix.MemfdCreate("program", 0))
			value(unix.Write(fd, []byte("#!/bin/sh\n")))
			return rawCall([]string{strconv.Itoa(unix.SYS_EXECVEAT), strconv.Itoa(fd), "", "0", "0", strconv.Itoa(unix.AT_EMPTY_PATH)})
		},
		// files COUNT THREADS writes, reads and removes files.
		"files": func(args []string) error {
			var threads errgroup.Group
			files, count := value(strconv.Atoi(args[0])), value(strconv.Atoi(args[1]))
			for thread := range count {
				threads.Go(func() error {
					for i := range files / count {
						name := fmt.Sprintf("tmp/%d-%d", thread, i)
						must(os.WriteFile(name, []byte(name), 0o644))
						value(os.ReadFile(name))
						must(os.Remove(name))
					}
					return nil
				})
			}
			return threads.Wait()
		},
	}
}

// rawCall makes one system call and prints its error. An argument is a number,
// "<path" for a descriptor that reads the path, or else a string.
func rawCall(args []string) error {
	var words [7]uintptr
	for i, arg := range args {
		if number, err := strconv.Atoi(arg); err == nil {
			words[i] = uintptr(number)
		} else if name, isFile := strings.CutPrefix(arg, "<"); isFile {
			words[i] = uintptr(value(unix.Open(name, unix.O_RDONLY, 0)))
		} else {
			// Each string straddles two pages, outside the reach of the garbage collector.
			pages := value(unix.Mmap(-1, 0, 2*pageSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON))
			copy(pages[pageSize-2:], arg)
			words[i] = uintptr(unsafe.Pointer(&pages[pageSize-2]))
		}
	}
	_, _, errno := unix.Syscall6(words[0], words[1], words[2], words[3], words[4], words[5], words[6])
	fmt.Print(unix.ErrnoName(errno))
	return nil
}

func sendBy(method string, peer netip.AddrPort) error {
	to := &unix.SockaddrInet4{Addr: peer.Addr().As4(), Port: int(peer.Port())}
	raw := unix.RawSockaddrInet4{Family: unix.AF_INET, Addr: to.Addr, Port: peer.Port()>>8 | peer.Port()<<8}
	fd := value(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0))
	switch method {
	case "bound":
		must(unix.Bind(fd, &unix.SockaddrInet4{Addr: to.Addr}))
		return unix.Sendto(fd, nil, 0, to)
	case "sendto":
		return unix.Sendto(fd, nil, 0, to)
	case "sendmsg":
		return unix.Sendmsg(fd, nil, nil, to, 0)
	case "fastopen":
		if err := unix.Sendto(value(unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)), []byte("x"), unix.MSG_FASTOPEN, to); !errors.Is(err, unix.EOPNOTSUPP) {
			return err
		}
		return nil
	case "unspecified":
		raw.Family = unix.AF_UNSPEC
	}
	// Only the second message has an address, so that reading just the first would miss it.
	messages := [2]struct {
		unix.Msghdr
		_ uint64
	}{1: {Msghdr: unix.Msghdr{Name: (*byte)(unsafe.Pointer(&raw)), Namelen: unix.SizeofSockaddrInet4}}}
	_, _, _ = unix.Syscall6(unix.SYS_SENDMMSG, uintptr(fd), uintptr(unsafe.Pointer(&messages)), 2, 0, 0, 0)
	return nil
}

func callArgs(number int, args ...any) []string {
	words := []string{"call", strconv.Itoa(number)}
	for _, arg := range args {
		words = append(words, fmt.Sprint(arg))
	}
	return words
}
