package explain

import (
	"slices"
	"strings"

	"claude-foundation/internal/render/plain"
	"claude-foundation/providers"
)

// PlaceOf is a failure's file and line. It is empty if the report gave none, or if the name says it already.
func PlaceOf(f providers.Failure) string {
	place := f.Place.String()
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
