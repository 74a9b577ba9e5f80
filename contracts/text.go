package contracts

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\uFEFF"

// Text turns a file as an editor saved it (UTF-8, or UTF-16 with a byte order
// mark; any line ends) into UTF-8 with "\n". Other encodings cannot be told
// apart, so they are refused rather than guessed.
func Text(raw []byte) (string, error) {
	text, err := decode(raw)
	return withLineFeeds(text), err
}

func withLineFeeds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// decode is Text with the line ends left as they are.
func decode(raw []byte) (string, error) {
	decoded, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(raw))
	if err != nil {
		return "", fmt.Errorf("the file is not text: %w", err)
	}
	text := strings.TrimLeft(decoded, byteOrderMark)
	if strings.Contains(text, "\x00") {
		return "", errors.New("the file holds NUL bytes, as UTF-32 or UTF-16 without a byte order mark does; " +
			"save it as UTF-8")
	}
	if !utf8.ValidString(text) {
		return "", fmt.Errorf("line %d is not UTF-8; save the file as UTF-8", firstInvalidLine(text))
	}
	return text, nil
}

func firstInvalidLine(text string) int {
	number := 1
	for line := range strings.Lines(text) {
		if !utf8.ValidString(line) {
			break
		}
		number++
	}
	return number
}
