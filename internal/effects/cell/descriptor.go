package cell

import (
	"fmt"
	"strings"

	"claude-foundation/contracts"
)

// Descriptor states what a method of capture sees of one dimension, and what it misses.
type Descriptor struct {
	Schema       string              `json:"schema"`
	Dimension    contracts.Dimension `json:"dimension"`
	Method       string              `json:"method"`
	Observes     []string            `json:"observes"`
	BlindSpots   []string            `json:"known_blind_spots"`
	Completeness Completeness        `json:"completeness"`
}

// Completeness names how much of a dimension a method covers.
type Completeness string

// The kinds of completeness.
const (
	Full               Completeness = "full"
	OpenOnly           Completeness = "open_syscall_only"
	ConnectOnly        Completeness = "connect_only"
	DatagramOnly       Completeness = "datagram_peer_observed"
	ConnectAndDatagram Completeness = "connect_and_datagram_peer_observed"
	ExecOnly           Completeness = "exec_only"
)

func (d Descriptor) complete() bool {
	return d.Completeness == Full && len(d.BlindSpots) == 0
}

func (d Descriptor) coverage() string {
	spots := "none declared"
	if len(d.BlindSpots) > 0 {
		spots = strings.Join(d.BlindSpots, "; ")
	}
	return fmt.Sprintf("completeness is %s; blind spots: %s", d.Completeness, printable(spots))
}

// BuiltIn returns Assay's own descriptors for a run; their strings are wire
// values. A run that declares no network coverage gets no network descriptor.
func BuiltIn(health Health) map[contracts.Dimension]Descriptor {
	const (
		connects  = "connect-time peer endpoints"
		datagrams = "datagram peer endpoints from explicit sockaddr arguments"
		ring      = "io_uring network operations may bypass syscall tracepoints"
	)
	all := []Descriptor{{
		Dimension: contracts.Filesystem, Completeness: OpenOnly,
		Method:   "open/openat/openat2 tracepoints",
		Observes: []string{"path opens through syscall tracepoints"},
		BlindSpots: []string{
			"io_uring file operations may bypass syscall tracepoints",
			"mmap-backed writes are not path-open observations",
		},
	}, {
		Dimension: contracts.Network, Completeness: ConnectOnly,
		Method:     "connect tracepoint",
		Observes:   []string{connects},
		BlindSpots: []string{"QUIC/datagram peer changes after connect are not an exhaustive peer set", ring},
	}, {
		Dimension: contracts.Network, Completeness: DatagramOnly,
		Method:   "sendto/sendmsg tracepoints",
		Observes: []string{datagrams},
		BlindSpots: []string{
			"connected datagram sends without an explicit sockaddr require connect evidence to recover the peer",
			ring,
		},
	}, {
		Dimension: contracts.Network, Completeness: ConnectAndDatagram,
		Method:     "connect/sendto/sendmsg tracepoints",
		Observes:   []string{connects, datagrams},
		BlindSpots: []string{ring},
	}, {
		Dimension: contracts.Process, Completeness: ExecOnly,
		Method:     "exec tracepoint",
		Observes:   []string{"process exec targets"},
		BlindSpots: []string{"fork/clone gaps can make process-tree exhaustiveness kernel-dependent"},
	}}
	descriptors := map[contracts.Dimension]Descriptor{}
	for _, d := range all {
		if d.Dimension != contracts.Network || d.Completeness == health.NetworkCoverage {
			d.Schema = DescriptorSchema
			descriptors[d.Dimension] = d
		}
	}
	return descriptors
}
