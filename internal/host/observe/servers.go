//go:build linux && (amd64 || arm64)

package observe

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"claude-foundation/internal/effects/cell"
)

// A local server may read the root's files for its client, unseen. Those that
// look up names or keep logs do not: DNS, syslog and mDNS, and these sockets.
var (
	harmlessPorts   = []uint16{53, 514, 5353}
	harmlessSockets = []string{
		"/dev/log", "/run/systemd/journal", "/run/systemd/resolve", "/run/systemd/userdb",
		"/run/nscd", "/var/run/nscd", "/run/nslcd", "/run/avahi-daemon", "/run/samba/winbindd", "/var/lib/sss/pipes",
	}
)

// sockets tells the run's own servers from others.
type sockets struct {
	// owners has who made each of the run's sockets: by its socketID, or by a Unix socket's name.
	owners map[string]*part
	// answering has the sockets found at an endpoint, until the run next binds or listens.
	answering map[endpoint][]socketID
	// ownAddresses are those of this machine.
	ownAddresses func() ([]net.Addr, error)
}

type endpoint struct {
	// protocol is "tcp" or "udp", as the kernel's tables are called.
	protocol string
	netip.AddrPort
}

func newSockets() sockets {
	return sockets{
		owners: map[string]*part{}, answering: map[endpoint][]socketID{},
		ownAddresses: sync.OnceValues(net.InterfaceAddrs),
	}
}

func (t tracing) own(socket string) {
	if t.sockets.owners[socket] != nil {
		return
	}
	t.bytes += pathOverhead
	if t.bytes <= maxTraceBytes { // A socket that is left out counts as another's.
		t.sockets.owners[socket] = t.part()
	}
}

func (t tracing) bind(local address) {
	switch {
	case local.file != "":
		file := t.locate(named(local.file).entry())
		t.noteWrite(file, absent)
		if absent(file) {
			delete(t.sockets.owners, file)
			t.own(file)
		}
	case local.abstract != "":
		if !t.hasAbstractSocket(local.abstract) {
			delete(t.sockets.owners, local.abstract)
			t.own(local.abstract)
		}
	case local.ip.IsValid():
		t.listen()
	}
}

// keepSocketOwner is for a socket that gets a new name. OpenSSH binds its own under one, and links it to another.
func (t tracing) keepSocketOwner(from, to string) {
	if owner := t.sockets.owners[from]; owner != nil && absent(to) {
		t.sockets.owners[to] = owner
	}
}

func (t tracing) listen() {
	t.own(string(t.socketID()))
	clear(t.sockets.answering)
}

// reach records a connection or a message to a server. Where none answers, nothing is read.
func (t tracing) reach(peer address) {
	switch {
	case peer.file != "":
		file := t.locate(named(peer.file))
		t.note(file, asked)
		if typeOf(file) == unix.S_IFSOCK && !isHarmless(file) {
			t.talkTo(file, cell.UnixPrefix+file)
		}
	case peer.abstract != "":
		if t.sockets.owners[peer.abstract] != nil || t.hasAbstractSocket(peer.abstract) {
			t.talkTo(peer.abstract, cell.UnixPrefix+peer.abstract)
		}
	case peer.ip.IsValid() && !slices.Contains(harmlessPorts, peer.ip.Port()) && t.isLocal(asPeer(peer.ip).Addr()):
		to := endpoint{"tcp", asPeer(peer.ip)}
		if !t.isTCP() {
			to.protocol = "udp"
			t.own(string(t.socketID())) // It may get a reply.
		}
		for _, socket := range t.socketsAt(to) {
			t.talkTo(string(socket), to.String())
		}
	}
}

func isHarmless(socket string) bool {
	return slices.ContainsFunc(harmlessSockets, func(harmless string) bool {
		_, is := below(harmless, socket)
		return is
	})
}

func (t tracing) talkTo(socket, name string) {
	client := t.part()
	owner := t.sockets.owners[socket]
	if owner != client {
		client.server = cmp.Or(client.server, name)
	}
	if owner == nil {
		t.server = cmp.Or(t.server, name)
	}
}

func (t tracing) isLocal(ip netip.Addr) bool {
	if ip.IsLoopback() || ip.IsMulticast() {
		return true
	}
	addresses, err := t.sockets.ownAddresses()
	return err != nil || slices.ContainsFunc(addresses, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(ip.AsSlice())
	})
}

func (t tracing) hasAbstractSocket(name string) bool {
	table, err := os.ReadFile(t.proc() + "/net/unix")
	if err != nil {
		t.fail("the table of sockets", err)
	}
	// The table shows each zero byte as "@". A longer name that starts the same errs on the safe side.
	return strings.Contains(string(table), " "+strings.ReplaceAll(name, "\x00", "@"))
}

// socketsAt lists the sockets that may get what is sent to an endpoint.
func (t tracing) socketsAt(to endpoint) []socketID {
	found := t.sockets.answering[to]
	if len(found) == 0 {
		found = slices.Concat(t.scanTable(to.protocol, to), t.scanTable(to.protocol+"6", to))
	}
	if len(found) > 0 {
		t.sockets.answering[to] = found
	}
	return found
}

// scanTable reads one of the kernel's tables, whose lines are "slot local remote state ... inode ...".
func (t tracing) scanTable(name string, to endpoint) (found []socketID) {
	const localField, stateField, inodeField, listening = 1, 3, 9, "0A"
	table, err := os.Open(t.proc() + "/net/" + name)
	if errors.Is(err, os.ErrNotExist) && name != to.protocol {
		return nil // The kernel has no IPv6.
	}
	if err != nil {
		t.fail("the table of sockets", err)
		return nil
	}
	defer table.Close()
	lines := bufio.NewScanner(table)
	lines.Scan() // the heading
	for lines.Scan() {
		fields := strings.Fields(lines.Text())
		// Listeners come first.
		if len(fields) <= inodeField || to.protocol == "tcp" && fields[stateField] != listening {
			break
		}
		local := parseTableAddress(fields[localField])
		if local.Port() == to.Port() && (local.Addr().IsUnspecified() || local.Addr() == to.Addr()) {
			found = append(found, socketID("socket:["+fields[inodeField]+"]"))
		}
	}
	if err := lines.Err(); err != nil {
		t.fail("the table of sockets", err)
	}
	return found
}

// parseTableAddress reads "0100007F:0050": the address in words of the machine's byte order, and the port.
func parseTableAddress(text string) netip.AddrPort {
	host, portText, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(host)
	for word := raw; len(word) >= 4; word = word[4:] {
		binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
	}
	ip, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(ip.Unmap(), uint16(port))
}
