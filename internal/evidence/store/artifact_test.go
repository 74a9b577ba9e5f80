package store

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnArtifactIsKeptAgainWhileItIsOpen(t *testing.T) {
	s := At(t.TempDir())
	first, err := s.Keep("output.log", strings.NewReader("ok\n"))
	require.NoError(t, err)
	reader, err := os.Open(s.ArtifactPath(first))
	require.NoError(t, err)
	defer reader.Close()

	again, err := s.Keep("output.log", strings.NewReader("ok\n"))
	require.NoError(t, err)
	require.Equal(t, first, again)
}
