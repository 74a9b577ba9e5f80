//go:build linux && (amd64 || arm64)

package observe

import (
	"fmt"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"

	"claude-foundation/contracts"
	"claude-foundation/internal/effects/cell"
)

// binding is an address given to a socket.
type binding struct {
	local    netip.AddrPort
	datagram bool
}

// socket notes the kinds that can reach a peer without naming it in a watched call.
func (c capturing) socket() {
	const typeMask = 0xf
	family := int32(c.args[0])
	kind := c.args[1] & typeMask
	protocol := int32(c.args[2])
	switch family {
	case unix.AF_UNIX, unix.AF_NETLINK, unix.AF_ALG: // the last two talk to the kernel
		return
	case unix.AF_INET, unix.AF_INET6:
		plain := []int32{0, unix.IPPROTO_TCP, unix.IPPROTO_MPTCP, unix.IPPROTO_UDP, unix.IPPROTO_ICMP, unix.IPPROTO_ICMPV6}
		if (kind == unix.SOCK_STREAM || kind == unix.SOCK_DGRAM) && slices.Contains(plain, protocol) {
			return
		}
	}
	socket := fmt.Sprintf("a socket of family %d, type %d and protocol %d", family, kind, protocol)
	c.seen.blind(contracts.Network, "the peers of "+socket+" are not seen")
}

// reach records the peer of a connect or a send, whether or not it answers.
func (c capturing) reach(a address) {
	switch {
	case a.ip.IsValid():
		c.endpoint(asPeer(a.ip).String())
		if len(c.bound) > 0 {
			delete(c.bound, c.socketID()) // a client, which chose its own address
		}
	case a.abstract != "":
		c.endpoint(cell.UnixPrefix + a.abstract)
	case a.file != "":
		// Every user lookup in glibc tries the socket of a daemon that is seldom installed.
		if p := c.resolve(named(a.file)); c.mayExist(p) {
			event := cell.Event{Dimension: contracts.Network, Value: cell.UnixPrefix + p.path}
			for _, alias := range p.aliases {
				event.Aliases = append(event.Aliases, cell.UnixPrefix+alias)
			}
			c.seen.add(event)
		}
	}
}

// bind records a socket that others can reach from now on. One that may yet turn
// out to be a client's waits in bound, for listen or the end of the run.
func (c capturing) bind(a address) {
	switch {
	case a.abstract != "":
		c.endpoint(cell.ListenPrefix + cell.UnixPrefix + a.abstract)
	case a.file != "":
		if p := c.resolve(named(a.file).entry()); p.presence == missing {
			c.write(p)
			c.endpoint(cell.ListenPrefix + cell.UnixPrefix + p.path)
		}
	case a.ip.IsValid():
		datagram := !c.isTCP()
		if datagram && a.ip.Port() != 0 {
			c.listening(a.ip)
			return
		}
		id := c.socketID()
		c.bound[id] = append(c.bound[id], binding{a.ip, datagram})
	}
}

func (c capturing) listen() {
	if !c.isTCP() {
		return
	}
	bindings := c.bound[c.socketID()]
	if len(bindings) == 0 {
		c.listening(netip.AddrPortFrom(netip.IPv4Unspecified(), 0))
	}
	for _, b := range bindings {
		c.listening(b.local)
	}
}

// noteReceivers records the datagram sockets that were bound and never named a peer.
func (o *effects) noteReceivers() {
	for _, bindings := range o.bound {
		for _, b := range bindings {
			if b.datagram {
				o.listening(b.local)
			}
		}
	}
}

func (o *effects) listening(local netip.AddrPort) {
	o.endpoint(cell.ListenPrefix + local.String())
	if !local.Addr().IsLoopback() {
		o.seen.blind(contracts.Network, fmt.Sprintf("the peers that reach the listener on %s are not seen", local))
	}
}

func (o *effects) endpoint(value string) {
	o.seen.add(cell.Event{Dimension: contracts.Network, Value: value})
}
