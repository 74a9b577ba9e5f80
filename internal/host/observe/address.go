//go:build linux && (amd64 || arm64)

package observe

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"strings"

	"golang.org/x/sys/unix"
)

// address is a socket address: an IP endpoint, a Unix socket, or neither.
type address struct {
	ip netip.AddrPort
	// file is a Unix socket's path; abstract is the name, after "@", of one that has no path.
	file, abstract string
}

// address reads a struct sockaddr. Sends and binds take the family AF_UNSPEC
// for IPv4, where connect takes it for none: unspecified says which.
func (c *call) address(pointer, size uint64, unspecified uint16) address {
	if pointer == 0 || uint32(size) == 0 {
		return address{}
	}
	return parseAddress(c.memory(pointer, int(min(uint32(size), unix.SizeofSockaddrAny))), unspecified)
}

func parseAddress(raw []byte, unspecified uint16) address {
	const shortestIPv6 = 24 // the scope is optional
	if len(raw) <= 2 {
		return address{}
	}
	family := binary.NativeEndian.Uint16(raw)
	if family == unix.AF_UNSPEC {
		family = unspecified
	}
	var ip netip.Addr
	switch {
	case family == unix.AF_UNIX && raw[2] == 0:
		return address{abstract: "@" + strings.TrimRight(string(raw[3:]), "\x00")}
	case family == unix.AF_UNIX:
		return address{file: unix.ByteSliceToString(raw[2:])}
	case family == unix.AF_INET && len(raw) >= unix.SizeofSockaddrInet4:
		ip = netip.AddrFrom4([4]byte(raw[4:]))
	case family == unix.AF_INET6 && len(raw) >= shortestIPv6:
		ip = netip.AddrFrom16([16]byte(raw[8:])).Unmap()
	default:
		return address{}
	}
	return address{ip: netip.AddrPortFrom(ip, binary.BigEndian.Uint16(raw[2:]))}
}

// asPeer is where a connection goes: the kernel sends one for the wildcard address to loopback.
func asPeer(endpoint netip.AddrPort) netip.AddrPort {
	switch endpoint.Addr() {
	case netip.IPv4Unspecified():
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), endpoint.Port())
	case netip.IPv6Unspecified():
		return netip.AddrPortFrom(netip.IPv6Loopback(), endpoint.Port())
	}
	return endpoint
}

// recipients reads the address of each message: a pointer and a size, at the start of its header.
func (c *call) recipients(messages uint32, each func(address)) {
	const headerSize, mostMessages = 64, 1024 // struct mmsghdr, and UIO_MAXIOV
	for i := range uint64(min(messages, mostMessages)) {
		header := c.memory(c.args[1]+i*headerSize, 16)
		pointer, size := binary.NativeEndian.Uint64(header), binary.NativeEndian.Uint64(header[8:])
		each(c.address(pointer, size, unix.AF_INET))
	}
}

// socketID is how /proc shows a socket, the same in every process that holds it.
type socketID string

func (c *call) socketID() socketID {
	return socketID(c.readLink(c.link(int32(c.args[0]))))
}

// isTCP goes by the kernel's name for the socket's protocol, such as TCPv6 or UDP.
func (c *call) isTCP() bool {
	name := make([]byte, 32)
	_, err := unix.Getxattr(c.link(int32(c.args[0])), "system.sockprotoname", name)
	if err != nil && !errors.Is(err, unix.ENOENT) {
		c.fail("a socket's protocol", err)
	}
	return strings.Contains(unix.ByteSliceToString(name), "TCP")
}
