package report

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

const (
	maxMessageLines = 12
	maxMessage      = 1000
)

// escapeCode also takes the forms that a code has in XML and in a quoted YAML string.
var escapeCode = pattern(`(?:\x1b|␛|\\x1B)\[[0-9;?]*[ -/]*[@-~]`)

func uncoloured(text string) string {
	if !strings.Contains(text, "\x1b") && !strings.Contains(text, "␛") && !strings.Contains(text, `\x1B`) {
		return text
	}
	return escapeCode().ReplaceAllString(text, "")
}

// Printable drops colours, control characters and bytes that are not text.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, uncoloured(text))
}

// Trim cuts a message to its first few printable lines, without stack frames.
func Trim(message string) string {
	var kept []string
	for line := range strings.Lines(Printable(message[:min(len(message), 8*maxMessage)])) {
		line = strings.TrimSpace(line)
		if line == "" || len(kept) > 0 && strings.HasPrefix(line, "at ") && isLibraryFrame(line) {
			continue
		}
		if len(kept) == maxMessageLines {
			kept = append(kept, "…")
			break
		}
		kept = append(kept, line)
	}
	return Cut(strings.Join(kept, "\n"), maxMessage)
}

func isLibraryFrame(line string) bool {
	signs := []string{
		"node:", "node_modules", "<anonymous>)", "java.base/", "org.junit.", "org.gradle.", "org.apache.maven.",
	}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(line, sign) })
}

// Cut shortens text to about size bytes, and shares no memory with it.
func Cut(text string, size int) string {
	if len(text) <= size {
		return strings.Clone(text)
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}

// extend adds a line to a message that is not yet as long as any will be shown.
func extend(message, line string) string {
	if len(message) > maxMessage {
		return message
	}
	return message + Cut(line, maxMessage) + "\n"
}

// wholeFrames is as much as a message holds, less any stack frame that the limit would cut.
func wholeFrames(data []byte) []byte {
	if len(data) <= maxMessage {
		return data
	}
	data = data[:maxMessage]
	if end := bytes.LastIndex(data, []byte("\n\t")); end > 0 {
		return data[:end]
	}
	return data
}
