package environment

import (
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
	const file = "../../../docs/variables-and-tools.md"
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(reference()), 0o644))
	}
	found, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, reference(), string(found), "the page is out of date; run go generate ./internal/host/environment")
}

func reference() string {
	var b strings.Builder
	b.WriteString("# Variables and tools\n\n<!-- Written by `go generate ./internal/host/environment` from its tables. Edit those. -->\n\n" +
		"The full lists behind [the environment](environment.md).\n\n## Variables\n")
	for _, list := range []struct{ title, about, names string }{
		{"Plumbing", "Passed on, and not bound.", plumbing + "\n" + addresses},
		{"Version managers' settings", "Plumbing too, except `*_SHELL` and a name with `TOKEN` or `PASSWORD` in it.", strings.Join(managerPrefixes, "_* ") + "_*"},
		{"Known to change results", "Passed on, and bound for every provider.", resultChanging},
		{"Search paths", "In the clean checkout, an entry of these that leads into the work tree leads into the checkout.", searchPaths},
	} {
		fmt.Fprintf(&b, "\n### %s\n\n%s\n\n", list.title, list.about)
		for line := range strings.Lines(list.names) {
			fmt.Fprintf(&b, "- %s\n", quoted(strings.Fields(line)...))
		}
	}
	b.WriteString("\n## Well-known tools\n\n`python` stands for `python3`, `python3.13` and their like too.\n\n| programs | known by | toolchain bound too |\n|---|---|---|\n")
	for _, group := range wellKnown {
		by, behind := "its package or content", "none"
		if group.versionFlag != "" {
			by = quoted(group.versionFlag)
		}
		if group.behind != "" {
			behind = quoted(group.behind)
		}
		fmt.Fprintf(&b, "| %s | %s | %s |\n", quoted(group.names...), by, behind)
	}
	return b.String()
}

func quoted(names ...string) string { return "`" + strings.Join(names, "`, `") + "`" }
