package report_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/providers/report"
)

func readCoverage(text string) (report.Coverage, error) {
	return report.ReadCoverage(func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil })
}

func TestCoverageOfEachFormat(t *testing.T) {
	for _, text := range []string{
		"\ufeffTN:\r\nSF:m/a.x\r\nDA:1,2,sum\r\nDA:2,0\r\nend_of_record\r\nSF:m/a.x\r\nDA:1,0\r\nend_of_record\r\n",
		`<?xml version="1.0"?><coverage line-rate="0.5"><class filename="m/a.x"><lines>
			<line number="1" hits="2"/><line number="2" hits="0"/></lines></class></coverage>`,
		"mode: set\nm/a.x:1.1,1.9 1 1\nm/a.x:1.9,2.4 1 0\nm/a.x:3.1,3.2 0 0\n",
	} {
		coverage, err := readCoverage(text)
		require.NoError(t, err, text)
		assert.Equal(t, map[string]map[int]bool{"m/a.x": {1: true, 2: false}}, coverage.Files, text)
	}
}

func TestDamagedCoverageIsRefused(t *testing.T) {
	for _, text := range []string{
		"", "<testsuite/>", "SF:a\nDA:1,0\n", "SF:a\nDA:one\nend_of_record\n", `<coverage line-rate="1"><class>`,
	} {
		_, err := readCoverage(text)
		assert.Error(t, err, text)
	}
}
