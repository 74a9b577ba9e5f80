// Package plain turns what users and their tools wrote into text that can only
// be read: it moves no cursor, sets no colour and reorders nothing around it.
package plain

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"claude-foundation/internal/files/disk"
)

// Line spells out control characters, and those that reorder text.
func Line(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			b.WriteString("    ")
		case unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

var escapes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-?]*[ -/]*[@-~]") })

// Output gives the lines of a tool's output as a terminal would have left them,
// without colour. The events of go test -json give the text that they carry.
func Output(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		var event struct{ Action, Output string }
		if strings.HasPrefix(line, "{") && json.Unmarshal([]byte(line), &event) == nil && event.Action != "" {
			line = event.Output
			if line == "" {
				continue
			}
		}
		if strings.Contains(line, "\x1b") {
			line = escapes().ReplaceAllString(line, "")
		}
		line = strings.TrimRight(line, " \t\r\n")
		lines = append(lines, Line(line[strings.LastIndexByte(line, '\r')+1:]))
	}
	return lines
}

// Tail is the last lines of a log that are not blank, or none if it cannot be read.
func Tail(path string, most int) []string {
	const window = 16 << 10
	var lines []string
	for _, line := range Output(disk.End(path, window)) {
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines[max(len(lines)-most, 0):]
}
