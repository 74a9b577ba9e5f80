package providers_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
	"claude-foundation/internal/dev/sampletest"
	"claude-foundation/providers"
)

func TestSamples(t *testing.T) {
	samples := sampletest.Dir(t)
	checkTable(t, filepath.Join(samples, "reports"))
}

func TestReportsOfRealRunners(t *testing.T) { checkTable(t, "testdata") }

// checkTable judges each report that a folder's expected.tsv lists.
func checkTable(t *testing.T, folder string) {
	table, err := os.ReadFile(filepath.Join(folder, "expected.tsv"))
	require.NoError(t, err)
	rows := strings.Split(strings.TrimRight(string(table), "\n"), "\n")[1:]
	require.NotEmpty(t, rows)
	for _, line := range rows {
		row := strings.Split(line, "\t")
		name, format, findings, status, note := row[0], row[1], row[6], row[7], row[8]
		if format == "go-cover" || format == "lcov" || strings.HasPrefix(note, "undetectable:") || strings.HasPrefix(note, "policy:") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			exit, err := strconv.Atoi(row[2])
			require.NoError(t, err)
			content, err := os.ReadFile(filepath.Join(folder, name))
			require.NoError(t, err)
			verdict := judgeReport(providerFor(format), exit, string(content))

			assert.Equal(t, providers.Status(status), verdict.Overall().Status, verdict.Overall().Reason)
			if row[3] != "" {
				require.NotNil(t, verdict.Tests)
				counts := []string{strconv.Itoa(verdict.Tests.Passed), strconv.Itoa(verdict.Tests.Failed), strconv.Itoa(verdict.Tests.Skipped)}
				assert.Equal(t, row[3:6], counts)
			}
			if findings != "" {
				assert.Equal(t, findings, strconv.Itoa(countFindings(t, string(content))))
			}
		})
	}
}

func providerFor(format string) contracts.Provider {
	switch format {
	case "sarif":
		return contracts.Provider{Criteria: contracts.Criteria{Capability: contracts.StaticAnalysis}}
	case "axe":
		return contracts.Provider{Criteria: contracts.Criteria{Capability: "accessibility"}}
	case "stryker":
		return contracts.Provider{Criteria: contracts.Criteria{Capability: contracts.Mutation}}
	case "go-bench", "hyperfine":
		return contracts.Provider{Criteria: contracts.Criteria{Capability: contracts.Performance}}
	case "cargo-text":
		return contracts.Provider{Execution: contracts.Execution{ReportFormat: contracts.FormatCargo}}
	}
	return contracts.Provider{}
}
