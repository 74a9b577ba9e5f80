package cell

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"claude-foundation/contracts"
	"claude-foundation/internal/dev/sampletest"
)

func health(verdict Verdict) Health {
	h := Health{Schema: HealthSchema, RunID: "run", Platform: "linux", KernelLayer: LayerComplete, Correlation: FullyCorrelated, NetworkCoverage: ConnectOnly}
	switch verdict {
	case Clipped:
		h.KernelLayer, h.Drops = LayerPartial, 2
	case CorrelationPartial:
		h.Correlation = PartlyCorrelated
	case NotApplicable:
		h.KernelLayer = LayerAbsent
	case Failed:
		h.Correlation = Uncorrelated
	}
	return h
}

// complete is a capture with full coverage of everything.
func complete(verdict Verdict, events ...Event) Capture {
	c := Capture{Health: health(verdict), Events: events, Descriptors: map[contracts.Dimension]Descriptor{}}
	for _, dimension := range dimensions {
		c.Descriptors[dimension] = Descriptor{Schema: DescriptorSchema, Dimension: dimension, Completeness: Full}
	}
	return c
}

// answerFor spells a ruling as "strength/basis" or "blocked". The descriptor is
// "full", "missing", "wrong-schema" or the completeness of a built-in one.
func answerFor(verdict Verdict, descriptor string, kind contracts.EffectKind) string {
	c, dimension := complete(verdict), contracts.Network
	switch Completeness(descriptor) {
	case Full:
	case "wrong-schema":
		c.Descriptors[dimension] = Descriptor{Schema: "other", Dimension: dimension, Completeness: Full}
	case OpenOnly:
		c.Descriptors, dimension = BuiltIn(Health{}), contracts.Filesystem
	case ExecOnly:
		c.Descriptors, dimension = BuiltIn(Health{}), contracts.Process
	default:
		c.Descriptors = BuiltIn(Health{NetworkCoverage: Completeness(descriptor)})
	}
	if r := c.rule(dimension, kind); r.allowed {
		return fmt.Sprintf("%s/%s", r.cell().Strength, r.cell().Basis)
	}
	return "blocked"
}

func TestComposition(t *testing.T) {
	for _, row := range []struct {
		verdict          Verdict
		descriptor, want string
	}{
		{Clean, "full", "strong/measured strong/derived strong/derived"},
		{Clean, "open_syscall_only", "strong/measured weak/derived blocked"},
		{Clean, "missing", "blocked blocked blocked"},
		{Clean, "wrong-schema", "blocked blocked blocked"},
		{Clipped, "full", "partial/measured weak/derived blocked"},
		{CorrelationPartial, "exec_only", "partial/measured weak/derived blocked"},
		{NotApplicable, "full", "blocked blocked blocked"},
		{Failed, "full", "blocked blocked blocked"},
	} {
		var answers []string
		for _, kind := range kinds {
			answers = append(answers, answerFor(row.verdict, row.descriptor, kind))
		}
		assert.Equal(t, row.want, strings.Join(answers, " "), "%v", row)
	}
}

func TestAssaysGateTable(t *testing.T) {
	samples := sampletest.Dir(t)
	table, err := os.ReadFile(filepath.Join(samples, "assay", "gate-table.tsv"))
	require.NoError(t, err)
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	require.Len(t, rows, 120)
	for _, row := range rows {
		f := strings.Fields(row)
		assert.Equal(t, f[3], answerFor(Verdict(f[0]), f[1], contracts.EffectKind(f[2])), row)
	}
}

func TestFidelity(t *testing.T) {
	for i, row := range []struct {
		edit func(*Health)
		want Verdict
	}{
		{func(*Health) {}, Clean},
		{func(h *Health) { *h = Health{} }, Failed},
		{func(h *Health) { h.Schema = SurfaceSchema }, Failed},
		{func(h *Health) { h.RunID = "" }, Failed},
		{func(h *Health) { h.Drops = 1 }, Failed},
		{func(h *Health) { h.Platform = "Linux" }, Failed},
		{func(h *Health) { h.KernelLayer, h.Correlation = LayerAbsent, Uncorrelated }, Failed},
		{func(h *Health) { h.Platform, h.KernelLayer = "darwin", LayerAbsent }, NotApplicable},
		{func(h *Health) { h.KernelLayer, h.Correlation = LayerAbsent, PartlyCorrelated }, NotApplicable},
		{func(h *Health) { h.KernelLayer = LayerPartial }, Clipped},
		{func(h *Health) { h.KernelLayer, h.Drops, h.Correlation = LayerPartial, 1, PartlyCorrelated }, Clipped},
		{func(h *Health) { h.Correlation = PartlyCorrelated }, CorrelationPartial},
	} {
		h := health(Clean)
		row.edit(&h)
		verdict, cause := h.Fidelity()
		assert.Equal(t, row.want, verdict, "row %d: %s", i, cause)
	}
}

func TestADescriptorOfAnotherDimensionBlocks(t *testing.T) {
	c := complete(Clean)
	c.Descriptors[contracts.Network] = c.Descriptors[contracts.Process]
	assert.False(t, c.rule(contracts.Network, contracts.Positive).allowed)
}

func TestWorseCapturesNeverMakeStrongerCells(t *testing.T) {
	const dimension = contracts.Network
	harms := []func(*Health, *Descriptor){
		func(h *Health, _ *Descriptor) { h.Drops++ },
		func(h *Health, _ *Descriptor) { h.Platform = "darwin" },
		func(h *Health, _ *Descriptor) { h.Correlation = Uncorrelated },
		func(h *Health, _ *Descriptor) { h.KernelLayer = LayerAbsent },
		func(h *Health, _ *Descriptor) {
			if h.KernelLayer == LayerComplete && h.Drops == 0 {
				h.KernelLayer = LayerPartial
			}
		},
		func(h *Health, _ *Descriptor) {
			if h.Correlation == FullyCorrelated {
				h.Correlation = PartlyCorrelated
			}
		},
		func(_ *Health, d *Descriptor) { d.BlindSpots = append(d.BlindSpots, "unseen") },
		func(_ *Health, d *Descriptor) { d.Completeness = ConnectOnly },
		func(_ *Health, d *Descriptor) { d.Schema = "other" },
	}
	rapid.Check(t, func(t *rapid.T) {
		c := complete(Clean)
		kind := rapid.SampledFrom(kinds).Draw(t, "kind")
		for _, harm := range rapid.SliceOfN(rapid.IntRange(0, len(harms)-1), 1, 5).Draw(t, "harms") {
			before, descriptor := c.rule(dimension, kind), c.Descriptors[dimension]
			harms[harm](&c.Health, &descriptor)
			c.Descriptors[dimension] = descriptor
			require.False(t, before.strength.Below(c.rule(dimension, kind).strength))
		}
	})
}

func TestABlockedNegativeIsNeverACell(t *testing.T) {
	c := Capture{Health: health(Clean), Descriptors: BuiltIn(health(Clean)), Surface: Surface{Programs: []string{"/bin/sh"}}}
	report := Describe(c)
	require.Len(t, report.Cells, 2)
	assert.Equal(t, "process_execution_effect", report.Cells[0].ClaimType)
	assert.Equal(t, "exhaustive_process_set", report.Cells[1].ClaimType)
	require.Len(t, report.Blocked, 1)
	assert.Equal(t, "no_unexpected_process_effect", report.Blocked[0].Requested)
	text, err := json.Marshal(report)
	require.NoError(t, err)
	assert.NotContains(t, string(text), "null")

	verdict, rows := Table(c)
	assert.Equal(t, "clean", verdict)
	require.Len(t, rows, 9)
	for _, row := range rows {
		assert.Equal(t, row.Dimension == contracts.Process && row.Kind != contracts.BoundedNegative, row.Allowed, "%v", row)
		assert.NotEmpty(t, row.Why)
	}
}
