package providers

import (
	"io"
	"strings"

	"claude-foundation/providers/report"
)

const (
	maxTailLines = 20
	maxTailBytes = 2000
)

// failWithLog shows the end of the log, for a failure that no report explains.
func (v *Verdict) failWithLog(seen Observation) {
	if seen.Tail != "" {
		v.Failures = append(v.Failures, Failure{Name: "end of the log", Message: seen.Tail})
	}
}

// tailOf is a file's last lines. A log that cannot be read has none: it only adds detail.
func tailOf(file File) string {
	if file.Open == nil {
		return ""
	}
	log, err := file.Open()
	if err != nil {
		return ""
	}
	defer log.Close()
	cut := false
	if seeker, is := log.(io.Seeker); is {
		skipped, _ := seeker.Seek(-maxTailBytes, io.SeekEnd) // fails, and stays put, in a shorter log
		cut = skipped > 0
	}
	var end lastBytes
	size, _ := io.Copy(&end, log)
	lines := strings.Split(strings.TrimRight(report.Printable(string(end)), " \t\n"), "\n")
	if (cut || size > maxTailBytes) && len(lines) > 1 {
		lines = lines[1:]
	}
	return strings.Trim(strings.Join(lines[max(0, len(lines)-maxTailLines):], "\n"), "\n")
}

type lastBytes []byte

func (b *lastBytes) Write(p []byte) (int, error) {
	*b = append(*b, p[max(0, len(p)-maxTailBytes):]...)
	*b = (*b)[max(0, len(*b)-maxTailBytes):]
	return len(p), nil
}
