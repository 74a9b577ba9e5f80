package environment

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the generated files")

// TestReference is also its generator, which keeps that code out of the binary.
func TestReference(t *testing.T) {
	const file = "../../cli/help/variables.txt"
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(reference()), 0o644))
	}
	found, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, reference(), strings.ReplaceAll(string(found), "\r\n", "\n"), "the help is out of date; run go generate ./internal/host/environment")
}

func reference() string {
	var b strings.Builder
	for _, list := range []struct{ title, about, names string }{
		{"Plumbing", "Passed on, and not bound.", plumbing + "\n" + addresses},
		{"Version managers' settings", "Plumbing too, except *_SHELL and a name with TOKEN or PASSWORD in it.", strings.Join(managerPrefixes, "_* ") + "_*"},
		{"Known to change results", "Passed on, and bound for every provider.", resultChanging},
		{"Search paths", "In the clean checkout, an entry of these that leads into the work tree leads into the checkout.", searchPaths},
	} {
		fmt.Fprintf(&b, "%s. %s\n", list.title, list.about)
		for line := range strings.Lines(list.names) {
			fmt.Fprintf(&b, "  %s\n", strings.TrimSpace(line))
		}
		b.WriteString("\n")
	}
	b.WriteString("Well-known tools. python stands for python3, python3.13 and their like too.\n")
	for _, group := range wellKnown {
		fmt.Fprintf(&b, "  %s\n", strings.Join(group.names, " "))
		fmt.Fprintf(&b, "      known by %s", cmp.Or(group.versionFlag, "package or content"))
		if group.behind != "" {
			fmt.Fprintf(&b, "; %s is bound too", group.behind)
		}
		b.WriteString("\n")
	}
	return b.String()
}
