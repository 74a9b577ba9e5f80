package explain

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"claude-foundation/contracts"
	"claude-foundation/providers"
)

func TestThePlaceIsTheLineThatFailed(t *testing.T) {
	declared := contracts.Place{Path: "db/a_test.x", Line: 3}
	for message, want := range map[string]string{
		"a_test.x:8: expected 200":                    "db/a_test.x:8",
		"1 == 2\n at check (db/a_test.x:5:10)":        "db/a_test.x:5",
		"at lib/sum.x:40\nat db/a_test.x:6":           "db/a_test.x:6",
		"at db/data_test.x:9, and another.a_test.x:2": "db/a_test.x:3",
		"": "db/a_test.x:3",
	} {
		assert.Equal(t, want, PlaceOf(providers.Failure{Name: "saves", Message: message, Place: declared}), message)
	}
	assert.Empty(t, PlaceOf(providers.Failure{Name: "saves", Message: "at a.x:1"}))
}
