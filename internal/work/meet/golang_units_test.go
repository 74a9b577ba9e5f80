package meet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"claude-foundation/providers/runner/golang"
)

func TestTheSlowestUnitsStartAfterFailuresAndBeforeTheQuickest(t *testing.T) {
	units := []*goUnit{
		{name: "failed"},
		{name: "quick", passedLast: true},
		{name: "slow", passedLast: true},
		{name: "slower", passedLast: true},
		{name: "reused", passedLast: true, reuse: &golang.Reuse{}},
	}
	for count, want := range map[int]string{
		0: "failed quick slow slower reused",
		1: "failed slower quick slow reused",
		2: "failed slow slower quick reused",
		9: "failed quick slow slower reused",
	} {
		var names []string
		for _, u := range withSlowestEarly(units, count) {
			names = append(names, u.name)
		}
		assert.Equal(t, want, strings.Join(names, " "), count)
	}
}
