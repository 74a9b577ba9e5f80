//go:build linux && (amd64 || arm64)

package observe

import (
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"claude-foundation/contracts"
	"claude-foundation/internal/effects/cell"
)

func listenOn(t *testing.T, network, address string) net.Listener {
	l, err := net.Listen(network, address)
	require.NoError(t, err)
	t.Cleanup(func() { l.Close() })
	return l
}

func TestAnOfflineGoBuildUsesNoNetwork(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.file("go.mod", "module example.com/sum\n")
	p.file("sum.go", "package sum\n\nfunc Sum(a, b int) int { return a + b }\n")
	if p.command("sh", "-c", "go env GOROOT").Run() != nil {
		t.Skip("Go is installed where an unprivileged user cannot run it")
	}
	c := p.observe("go", "build", ".")
	p.expect(cell.Upheld, c, noNetwork, "")
	p.expect(cell.Upheld, c, contracts.Effect{Dimension: contracts.Process, Kind: contracts.Positive, Match: []string{"compile"}}, "ran ")
}

func TestAGrandchildsPeerIsNamed(t *testing.T) {
	tcp := listenOn(t, "tcp", "127.0.0.1:0").Addr().String()
	packets := value(net.ListenPacket("udp", "127.0.0.1:0"))
	defer packets.Close()
	udp := packets.LocalAddr().String()
	for act, peer := range map[string]string{
		"dial tcp": tcp, "send fastopen": tcp, "dial udp": udp,
		"send sendto": udp, "send sendmsg": udp, "send sendmmsg": udp, "send unspecified": udp, "send bound": udp,
	} {
		t.Run(act, func(t *testing.T) {
			p := newProject(t)
			c := p.shell(`(sh -ec '"$TOOL" act ` + act + " " + peer + `; :'); :`)
			assert.Equal(t, []string{peer}, c.Surface.Endpoints)
			p.expect(cell.Violated, c, noNetwork, peer)
			p.expect(cell.Upheld, c, onlyLoopback, "")
		})
	}
}

func TestAnIPv6PeerIsNamed(t *testing.T) {
	l, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip("no IPv6 loopback")
	}
	defer l.Close()
	p := newProject(t)
	p.expect(cell.Violated, p.act("dial", "tcp", l.Addr().String()), noNetwork, l.Addr().String())
}

func TestUnixPeersAreNamed(t *testing.T) {
	p := newProject(t)
	file, abstract := filepath.Join(p.root, "socket"), "@"+p.root
	listenOn(t, "unix", file)
	listenOn(t, "unix", abstract)
	p.expect(cell.Violated, p.act("dial", "unix", "socket"), onlyLoopback, "unix:"+file)
	p.expect(cell.Violated, p.act("dial", "unix", abstract), onlyLoopback, "unix:"+abstract)
	p.expect(cell.Upheld, p.shell(`"$TOOL" act dial unix absent || true`), noNetwork, "")
}

func TestListenersAreSeen(t *testing.T) {
	for _, act := range [][]string{{"listen", "tcp"}, {"bind", "udp"}} {
		p := newProject(t)
		c := p.act(append(act, "127.0.0.1:0")...)
		p.expect(cell.Violated, c, noNetwork, "listen:127.0.0.1:0")
		p.expect(cell.Upheld, c, onlyLoopback, "")
	}
}

func TestAListenerBeyondLoopbackIsABlindSpot(t *testing.T) {
	o := effects{seen: newJournal()}
	o.listening(netip.MustParseAddrPort("0.0.0.0:8080"))
	p := project{TB: t, root: "/"}
	p.expect(cell.Violated, o.seen.capture(), onlyLoopback, "listen:0.0.0.0:8080")
	p.expect(cell.Undecided, o.seen.capture(), never(contracts.Network, "", "192.0.2.0/24"), "peers that reach the listener")
}

func TestUnusualSocketsAreBlindSpots(t *testing.T) {
	for _, act := range [][]string{
		callArgs(unix.SYS_SOCKET, unix.AF_INET, unix.SOCK_RAW, unix.IPPROTO_UDP),
		callArgs(unix.SYS_SOCKET, unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_SCTP),
		callArgs(unix.SYS_SOCKET, unix.AF_PACKET, unix.SOCK_DGRAM, 0),
	} {
		p := newProject(t)
		p.expect(cell.Undecided, p.act(act...), noNetwork, "coverage gate")
	}
}

func TestANetworkSocketAsAStreamIsABlindSpot(t *testing.T) {
	p := newProject(t)
	connection := value(net.Dial("tcp", listenOn(t, "tcp", "127.0.0.1:0").Addr().String()))
	defer connection.Close()
	socket := value(connection.(*net.TCPConn).File())
	defer socket.Close()
	cmd := p.observer("true")
	cmd.Stdout = socket
	require.NoError(t, cmd.Run())
	p.expect(cell.Undecided, p.capture(), noNetwork, "a standard stream is a network socket")
}

func TestOpenDescriptorsAreNotPassedOn(t *testing.T) {
	p := newProject(t)
	file := value(os.OpenFile(filepath.Join(p.root, "src/a.txt"), os.O_WRONLY, 0))
	defer file.Close()
	cmd := p.observer("sh", "-c", "for fd in 3 4 5 6 7 8 9; do test ! -e /proc/self/fd/$fd || exit 1; done")
	cmd.ExtraFiles = []*os.File{file, file, file}
	assert.Zero(t, exitOf(cmd))
}

func FuzzParseAddress(f *testing.F) {
	f.Add([]byte{unix.AF_INET, 0, 0, 80, 127, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0})
	f.Add([]byte{unix.AF_INET6, 0, 0, 80})
	f.Add([]byte{unix.AF_UNIX, 0, 0})
	f.Fuzz(func(t *testing.T, raw []byte) {
		a := parseAddress(raw, unix.AF_INET)
		assert.NotContains(t, a.file, "\x00")
		assert.False(t, a.ip.Addr().Is4In6())
	})
}
