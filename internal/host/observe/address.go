//go:build linux && (amd64 || arm64)

package observe

import (
	"encoding/binary"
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
