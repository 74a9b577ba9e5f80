package store

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"claude-foundation/internal/evidence/receipt"
)

func TestHiddenFilesAreNeitherKeysNorRecords(t *testing.T) {
	records := Records{fstest.MapFS{
		"runs/e/.DS_Store":    {},
		"runs/e/f/.DS_Store":  {},
		"runs/e/f/s/._1.json": {},
		"runs/e/f/s/1.json":   {Data: []byte("{}")},
	}}

	footprints, err := records.Names("runs/e")
	require.NoError(t, err)
	require.Equal(t, []string{"f"}, footprints)

	keys, err := records.Keys()
	require.NoError(t, err)
	require.Equal(t, []receipt.Key{"runs/e/f/s"}, keys)

	found, err := records.Find("runs/e/f/s")
	require.NoError(t, err)
	require.Equal(t, []receipt.Record{{ID: "1", Envelope: []byte("{}")}}, found)
}
