package proc

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"claude-foundation/internal/host/observe"
)

func TestUnitNamesThatAreNotUTF8ArriveUnchanged(t *testing.T) {
	result := func() Result {
		units := map[string]*observe.Trace{"a\xff": {}, "b": {Writers: []string{"a\xff"}}}
		return Result{Trace: &observe.Trace{Units: units}}
	}
	var pipe bytes.Buffer
	require.NoError(t, sendResult(json.NewEncoder(&pipe), result()))
	received, err := receiveResult(json.NewDecoder(&pipe))
	require.NoError(t, err)
	require.Equal(t, result(), received)
}
