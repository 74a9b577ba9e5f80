package runner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"claude-foundation/providers/runner"
)

func TestMergeSaysNotRunOnlyIfAllAreSure(t *testing.T) {
	for want, all := range map[runner.Marks][]runner.Marks{
		"rrrr": {"rrrr", "x?n"},
		"x ?x": {"xxxx", "n ?x"},
		"-x--": {"----", "nx?"},
		"nnnn": {"nnnnr"},
		"????": nil,
	} {
		assert.Equal(t, want, runner.Marks("nnnn").Merge(all), "%q", all)
	}
}
