package capture

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/dev/sampletest"
	"claude-foundation/internal/effects/cell"
)

func sample(t *testing.T, name string) string {
	samples := sampletest.Dir(t)
	return filepath.Join(samples, "assay", name)
}

func TestTheWorkedExamplesReports(t *testing.T) {
	for _, name := range []string{"clean", "clipped"} {
		c, err := Read(sample(t, "example/"+name+".archive.json"))
		require.NoError(t, err)
		want, err := os.ReadFile(sample(t, "example/"+name+".report.json"))
		require.NoError(t, err)
		got, err := json.MarshalIndent(cell.Describe(c), "", "  ")
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got)+"\n")
	}
}

func TestRealArchivesHaveNoNetworkDescriptor(t *testing.T) {
	for _, name := range []string{"archives/a1.tar.gz", "archives/a2.tar.gz", "archives/b1.tar.gz", "unpacked/complete"} {
		c, err := Read(sample(t, name))
		require.NoError(t, err)
		verdict, rows := cell.Table(c)
		assert.Equal(t, "clean", verdict)
		assert.Equal(t, contracts.Strong, rows[0].Strength)
		for _, row := range rows[3:6] {
			assert.False(t, row.Allowed)
			assert.Contains(t, row.Why, "no network descriptor")
		}
	}
}

func TestDamagedSamplesAreRefused(t *testing.T) {
	for name, member := range map[string]string{
		"trailing-newline": cell.SurfaceMember, "short-manifest": kernelMember, "placeholder-manifest": manifestMember,
	} {
		_, err := Read(sample(t, "unpacked/"+name))
		require.ErrorContains(t, err, member)
	}
}

func TestCellsFitAssaysSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(sample(t, "claim-class-cell-v0.schema.json"))
	require.NoError(t, err)
	own, builtIn := fixture(), fixture()
	builtIn.Descriptors = cell.BuiltIn(builtIn.Health)
	violated := cell.JudgeEffect(own, contracts.Effect{Dimension: contracts.Network, Kind: contracts.BoundedNegative}, "/")
	cells := append(append(cell.Describe(own).Cells, cell.Describe(builtIn).Cells...), *violated.Cell)
	require.Len(t, cells, 10)
	for _, c := range cells {
		text, err := json.Marshal(c)
		require.NoError(t, err)
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		require.NoError(t, err)
		assert.NoError(t, schema.Validate(document))
	}
}
