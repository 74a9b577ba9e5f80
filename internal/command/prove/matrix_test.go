package prove

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFoldKeepsEveryProviderOnItsPlatform(t *testing.T) {
	var groups []Group
	want := map[string]string{}
	for n := range 700 {
		name, os := strconv.Itoa(n), []string{"", "linux", "darwin"}[n%3]
		groups, want[name] = append(groups, Group{Providers: []string{name}, Why: []string{name}, OS: os}), os
	}
	groups = fold(groups)
	assert.Len(t, groups, maxGroups)
	got := map[string]string{}
	for _, g := range groups {
		assert.Equal(t, g.Providers, g.Why)
		assert.LessOrEqual(t, len(g.Providers), 4)
		for _, name := range g.Providers {
			got[name] = g.OS
		}
	}
	assert.Equal(t, want, got)
}
