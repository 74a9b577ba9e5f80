// Package render shows results to people. It decides nothing: text and JSON come
// from the same values. Whatever users or their tools wrote is shown as text,
// never as a terminal's control codes or a CI system's commands.
//
// Only a terminal gets colour, symbols and wrapping. Anywhere else a message is
// one line, however long, so that a script can match it.
package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"claude-foundation/internal/render/plain"
)

// Printer writes to a terminal or a pipe.
type Printer struct {
	out io.Writer
	// size gives the terminal's columns and rows, or zeros if there is none.
	size func() (width, height int)
	// width is the number of columns to fit, or zero for no limit.
	width   int
	colour  bool
	actions bool
	// agent is true if a coding agent runs the command.
	agent bool

	started, gapDue bool
}

// New makes a printer that uses colour where it can be seen and is not declined.
func New(out io.Writer) *Printer {
	p := &Printer{out: out, size: func() (int, int) { return 0, 0 }, actions: os.Getenv("GITHUB_ACTIONS") == "true"}
	file, isFile := out.(*os.File)
	if isFile && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(file.Fd())) && takesEscapes(file) {
		p.colour = os.Getenv("NO_COLOR") == ""
		if ci := os.Getenv("CI"); ci == "" || ci == "false" {
			p.size = func() (int, int) {
				width, height, _ := term.GetSize(int(file.Fd()))
				return width, height
			}
		}
	}
	p.agent = runByAgent()
	p.width, _ = p.size()
	return p
}

// JSON prints a value for programs.
func (p *Printer) JSON(value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// The same string to a parser, and no workflow command to GitHub Actions.
	_, err := p.out.Write(bytes.ReplaceAll(encoded.Bytes(), []byte(legacyCommand), []byte(`#\u0023[`)))
	return err
}

// Text prints a message of one or more lines, as they are.
func (p *Printer) Text(message string) {
	for line := range strings.SplitSeq(message, "\n") {
		p.line("%s", line)
	}
}

// Document prints a page whose text is safe already.
func (p *Printer) Document(content string) error {
	if p.actions {
		lines := strings.Split(content, "\n")
		for i, line := range lines {
			lines[i] = withoutCommands(line)
		}
		content = strings.Join(lines, "\n")
	}
	_, err := io.WriteString(p.out, content)
	return err
}

// painted is text that is safe already, and may hold our own colour codes.
type painted string

// sprint formats text. Every argument but a painted one or a number is made safe.
func sprint(format string, args ...any) painted {
	shown := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case painted, int, int64:
			shown[i] = arg
		default:
			shown[i] = plain.Line(fmt.Sprint(arg))
		}
	}
	return painted(fmt.Sprintf(format, shown...))
}

// line prints one line, never wrapped or cut.
func (p *Printer) line(format string, args ...any) {
	text := strings.TrimRight(string(sprint(format, args...)), " ")
	if p.actions {
		text = withoutCommands(text)
	}
	if p.gapDue {
		text = "\n" + text
	}
	p.started, p.gapDue = true, false
	fmt.Fprintln(p.out, text)
}

// gap puts one blank line between what has been printed and what may follow.
func (p *Printer) gap() { p.gapDue = p.started }

// next prints the step that moves things forward, whole, so that it can be pasted.
func (p *Printer) next(indent, step string) {
	if step != "" {
		p.line("%s%s %s", indent, p.paint(cyan, "next:"), p.paint(bold, step))
	}
}

// first prints the first items of a list, and counts the rest.
func first[T any](p *Printer, indent string, items []T, most int, show func(T)) {
	if len(items) == most+1 {
		most++ // The count would take as much room.
	}
	for _, item := range items[:min(len(items), most)] {
		show(item)
	}
	if len(items) > most {
		p.line("%s%s", indent, p.paint(faint, fmt.Sprintf("… and %d more", len(items)-most)))
	}
}
