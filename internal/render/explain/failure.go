package explain

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"claude-foundation/contracts"
	"claude-foundation/internal/render/plain"
	"claude-foundation/providers"
)

// Where is the line at which a test failed. Most runners give the line that declares the test,
// and name the failing line of that file only in the message.
func Where(f providers.Failure) contracts.Place {
	if f.Place.Path == "" {
		return f.Place
	}
	mention := regexp.QuoteMeta(strings.ToValidUTF8(path.Base(f.Place.Path), "?"))
	match := regexp.MustCompile(`(?:^|[^\w.-])` + mention + `:(\d{1,9})\b`).FindStringSubmatch(f.Message)
	if match == nil {
		return f.Place
	}
	line, _ := strconv.Atoi(match[1])
	return contracts.Place{Path: f.Place.Path, Line: line}
}

// PlaceOf words [Where]. It is empty if the report gave no place, or if the name says it already.
func PlaceOf(f providers.Failure) string {
	place := Where(f).String()
	if strings.Contains(f.Name, place) {
		return ""
	}
	return place
}

// Heading names a failure and its place.
func Heading(f providers.Failure) string { return "✗ " + Join("  ", f.Name, PlaceOf(f)) }

// MessageOf gives the lines of a failure's message, without the blank ones and the indent that all of them share.
func MessageOf(f providers.Failure) []string {
	lines := slices.DeleteFunc(plain.Output(f.Message), func(line string) bool { return line == "" })
	indent := len(f.Message)
	for _, line := range lines {
		indent = min(indent, len(line)-len(strings.TrimLeft(line, " ")))
	}
	for i, line := range lines {
		lines[i] = line[indent:]
	}
	return lines
}

// Details are the first lines of a failure's message, and then the command that runs just that test.
func Details(f providers.Failure, most int) []string {
	lines := MessageOf(f)
	if len(lines) > most {
		lines = append(lines[:most], "…")
	}
	if f.Rerun != "" {
		lines = append(lines, "rerun: "+f.Rerun)
	}
	return lines
}
