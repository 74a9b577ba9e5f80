// Package sampletest finds files that other tools wrote, which are kept outside
// this repository. A test that needs them is skipped where they are absent.
package sampletest

import (
	"os"
	"testing"
)

// Dir is the folder that FOUNDATION_SAMPLES names.
func Dir(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("FOUNDATION_SAMPLES")
	if dir == "" {
		t.Skip("FOUNDATION_SAMPLES is not set")
	}
	return dir
}
