package capture

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"claude-foundation/contracts"
	"claude-foundation/internal/effects/cell"
)

// kernelEvent is a line of the kernel layer. Aliases is our addition to Assay's.
type kernelEvent struct {
	record
	Seq     int      `json:"seq"`
	Kind    string   `json:"kind"`
	Value   string   `json:"value"`
	Access  string   `json:"access_mode,omitempty"`
	Status  string   `json:"status,omitempty"`
	Aliases []string `json:"aliases,omitempty"`
}

func decodeEvents(layer []byte) ([]cell.Event, error) {
	var events []cell.Event
	number := 0
	for line := range bytes.Lines(layer) {
		number++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var k kernelEvent
		if err := json.Unmarshal(line, &k); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		event := cell.Event{
			Dimension: dimensionOf(k.Kind), Value: fromText(k.Value), Aliases: convertAll(k.Aliases, fromText),
			Failed: k.Status == "error" || strings.HasSuffix(k.Kind, "_blocked"),
		}
		if event.Dimension == "" || event.Value == "" {
			continue
		}
		for _, access := range accessesOf(k.Access) {
			event.Access = access
			events = append(events, event)
		}
	}
	return events, nil
}

func dimensionOf(kind string) contracts.Dimension {
	switch kind {
	case "openat", "file_blocked":
		return contracts.Filesystem
	case "connect", "sendto", "sendmsg", "connect_blocked":
		return contracts.Network
	case "exec":
		return contracts.Process
	}
	return ""
}

func accessesOf(mode string) []contracts.Access {
	switch access := contracts.Access(mode); access {
	case contracts.Read, contracts.Write:
		return []contracts.Access{access}
	case "read_write":
		return []contracts.Access{contracts.Read, contracts.Write}
	}
	return []contracts.Access{""}
}

func encodeEvent(runID string, seq int, event cell.Event) kernelEvent {
	k := kernelEvent{
		record: record{"assay.runner.kernel_event.v0", runID}, Seq: seq, Kind: "openat",
		Value: toText(event.Value), Access: string(event.Access), Aliases: convertAll(event.Aliases, toText),
	}
	switch event.Dimension {
	case contracts.Network:
		k.Kind = "connect"
	case contracts.Process:
		k.Kind = "exec"
	}
	if event.Failed {
		k.Status = "error"
	}
	return k
}

// toText quotes a name that is not UTF-8, which JSON could not carry.
func toText(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	return strconv.Quote(name)
}

func fromText(text string) string {
	if name, err := strconv.Unquote(text); err == nil && !utf8.ValidString(name) {
		return name
	}
	return text
}

func convertAll(values []string, convert func(string) string) (converted []string) {
	for _, value := range values {
		converted = append(converted, convert(value))
	}
	return converted
}
