package capture

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"claude-foundation/internal/effects/cell"
	"claude-foundation/internal/sorted"
)

// capture parses the records. A health record that is well formed but
// inconsistent is no error: the first gate calls it failed.
func (m members) capture() (c cell.Capture, err error) {
	c.Health, err = m.health()
	if err != nil {
		return c, err
	}
	c.Surface, err = m.surface()
	if err != nil {
		return c, err
	}
	if c.Health.RunID != "" && c.Surface.RunID != c.Health.RunID {
		return c, inMember(cell.SurfaceMember, otherRun(c.Surface.RunID, c.Health.RunID))
	}
	c.Events, err = decodeEvents(m[kernelMember])
	return c, inMember(kernelMember, err)
}

func (m members) health() (cell.Health, error) {
	h := cell.Health{NetworkCoverage: "unknown", EndpointScope: "unknown"}
	err := m.decode(cell.HealthMember, &h, "schema", "run_id", "platform", "kernel_layer",
		"ringbuf_drops", "cgroup_correlation", "policy_layer", "sdk_layer", "notes")
	return h, cmp.Or(err, inMember(cell.HealthMember, cmp.Or(
		oneOf("kernel_layer", h.KernelLayer, cell.LayerComplete, cell.LayerPartial, cell.LayerAbsent),
		oneOf("cgroup_correlation", h.Correlation, cell.FullyCorrelated, cell.PartlyCorrelated, cell.Uncorrelated),
		oneOf("policy_layer", h.PolicyLayer, "present", "absent"),
		oneOf("sdk_layer", h.SDKLayer, "present", "self_reported", "absent"),
		oneOf("network_protocol_coverage", h.NetworkCoverage,
			"unknown", "absent", cell.ConnectOnly, cell.DatagramOnly, cell.ConnectAndDatagram),
		oneOf("network_endpoint_claim_scope", h.EndpointScope, "unknown", "not_applicable", "diagnostic_only", "peer_set"),
	)))
}

func (m members) surface() (cell.Surface, error) {
	var s cell.Surface
	err := m.decode(cell.SurfaceMember, &s, "schema", "run_id",
		"filesystem_paths", "network_endpoints", "process_execs", "mcp_tools", "policy_decisions")
	if err != nil {
		return s, err
	}
	if s.RunID == "" {
		return s, inMember(cell.SurfaceMember, errors.New("run_id is empty"))
	}
	return respell(s, fromText), inMember(cell.SurfaceMember, oneOf("schema", s.Schema, cell.SurfaceSchema))
}

// respell converts the surface's values, and makes each list a sorted set.
func respell(s cell.Surface, convert func(string) string) cell.Surface {
	for _, values := range []*[]string{&s.Paths, &s.Endpoints, &s.Programs} {
		*values = sorted.Set(convertAll(*values, convert))
	}
	return s
}

func oneOf[T ~string](key string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s is %q; expected one of %q", key, value, allowed)
}

func (m members) decode(name string, into any, required ...string) error {
	content, present := m[name]
	if !present {
		return inMember(name, errMissing)
	}
	return inMember(name, decode(content, into, required...))
}

// decode refuses an absent or null required key, which would otherwise read as "none" or "zero".
func decode(content []byte, into any, required ...string) error {
	if err := json.Unmarshal(content, into); err != nil || len(required) == 0 {
		return err
	}
	var keys map[string]jsontext.Value
	if err := json.Unmarshal(content, &keys); err != nil {
		return err
	}
	for _, key := range required {
		if value, present := keys[key]; !present || value.Kind() == 'n' {
			return fmt.Errorf("%s is missing", key)
		}
	}
	return nil
}
