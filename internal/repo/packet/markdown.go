package packet

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"claude-foundation/contracts"
)

// Limits on one Markdown file, far above real use.
const (
	maxBytes   = 8 << 20
	maxLines   = 200_000
	maxNesting = 100
)

// line is one line of Markdown. Tasks and headings are found line by line, as
// OpenSpec finds them; the Markdown parser says which lines are only examples.
type line struct {
	number int
	text   string
	// hidden is true in fenced code and in comments.
	hidden  bool
	comment bool
	// indentedCode cannot be a heading, but a task counts at any indent.
	indentedCode bool
}

// blockParser leaves out inline markup, which hides nothing and costs the most.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
		util.Prioritized(parser.NewThematicBreakParser(), 1),
		util.Prioritized(parser.NewListParser(), 2),
		util.Prioritized(parser.NewListItemParser(), 3),
		util.Prioritized(parser.NewCodeBlockParser(), 4),
		util.Prioritized(parser.NewATXHeadingParser(), 5),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 6),
		util.Prioritized(parser.NewBlockquoteParser(), 7),
		util.Prioritized(parser.NewHTMLBlockParser(), 8),
		util.Prioritized(parser.NewParagraphParser(), 9),
	))
})

func readText(fsys fs.FS, name string) (string, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return "", err
	}
	if len(raw) > maxBytes {
		return "", fmt.Errorf("it is larger than the limit of %d MiB", maxBytes>>20)
	}
	return contracts.Text(raw)
}

func readMarkdown(fsys fs.FS, name string) ([]line, contracts.Findings) {
	source, err := readText(fsys, name)
	if err != nil {
		return nil, contracts.Findings{unreadable(name, err)}
	}
	refuse := func(code string, number int, next, format string, args ...any) contracts.Findings {
		place := contracts.Place{Path: name, Line: number}
		return contracts.Findings{finding(contracts.Error, code, place, next, format, args...)}
	}
	// Pasted text brings these two, which look like a space and like nothing.
	source = strings.ReplaceAll(strings.ReplaceAll(source, "\u00a0", " "), "\n\ufeff", "\n")
	if strings.Count(source, "\n") > maxLines {
		return nil, refuse("unreadable", 0, "split the change", "has more than the limit of %d lines", maxLines)
	}
	var lines []line
	for content := range strings.SplitSeq(source, "\n") {
		if nesting(content) > maxNesting {
			return nil, refuse("unreadable", len(lines)+1, "flatten the list or quote",
				"is nested deeper than the limit of %d levels", maxNesting)
		}
		lines = append(lines, line{number: len(lines) + 1, text: content})
	}
	if open := markExamples(source, lines); open > 0 {
		if i := slices.IndexFunc(lines[open:], line.meansSomething); i >= 0 {
			return nil, refuse("unclosed-block", open, "close it",
				"a code fence or comment opens here and never closes, which hides line %d", open+i+1)
		}
	}
	if i := slices.IndexFunc(lines, func(l line) bool { return !l.hidden && strings.Contains(l.text, "\x1b") }); i >= 0 {
		return nil, refuse("unreadable", i+1, "remove them, or put the text in a code fence",
			"holds terminal colour codes, which can hide a task or a heading")
	}
	return lines, nil
}

// nesting estimates from above how many lists and quotes a line opens or continues.
func nesting(content string) int {
	markers := content[:len(content)-len(strings.TrimLeft(content, " \t>-*+.)0123456789"))]
	depth := strings.Count(markers, ">") + len(strings.Fields(markers))
	if _, listed := bullet(content); listed { // other text may be indented as far as it likes
		depth += strings.Count(markers, "  ") + 2*strings.Count(markers, "\t")
	}
	return depth
}

// markExamples flags the lines of code and comments. It returns the number of
// the line that opens a block that never closes, or zero.
func markExamples(source string, lines []line) (unclosed int) {
	starts := make([]int, 1, len(lines)+1)
	for _, l := range lines {
		starts = append(starts, starts[len(starts)-1]+len(l.text)+1)
	}
	numberAt := func(offset int) int {
		number, _ := slices.BinarySearch(starts, offset+1)
		return number
	}
	// Only a block left open takes in this last paragraph.
	document := blockParser().Parse([]byte(source + "\n\nend\n"))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		segments, indented := exampleOf(node)
		for _, segment := range segments {
			if number := numberAt(segment.Start); number <= len(lines) {
				l := &lines[number-1]
				l.hidden = !indented
				l.indentedCode = indented
				_, l.comment = node.(*ast.HTMLBlock)
			} else if node == document.LastChild() {
				unclosed = numberAt(node.Pos())
			}
		}
		return ast.WalkContinue, nil
	})
	return unclosed
}

func exampleOf(node ast.Node) (segments []text.Segment, indented bool) {
	switch block := node.(type) {
	case *ast.CodeBlock:
		return block.Value.Segments(), block.CodeBlockKind == ast.CodeBlockKindIndented
	case *ast.HTMLBlock:
		if block.HTMLBlockKind == ast.HTMLBlockKind2 { // a comment
			return block.Value.Segments(), false
		}
	}
	return nil, false
}

// meansSomething reports whether the line would be a task or a heading if it were not hidden.
func (l line) meansSomething() bool {
	level, _ := line{text: l.text}.heading()
	_, _, task := checkbox(l.text)
	return level > 1 || task
}

// heading returns the level and title of a "#" heading, or zero.
func (l line) heading() (level int, title string) {
	marked := strings.TrimSpace(l.text)
	title = strings.TrimLeft(marked, "#")
	level = len(marked) - len(title)
	if level == 0 || l.hidden || l.indentedCode {
		return 0, ""
	}
	if open := strings.TrimRight(title, "#"); strings.HasSuffix(open, " ") {
		title = open
	}
	return level, strings.TrimSpace(title)
}

// bullet returns what follows a list marker, at any indent.
func bullet(content string) (rest string, found bool) {
	content = strings.TrimLeft(content, " \t>\u3000")
	markers := "-*+"
	rest = strings.TrimLeftFunc(content, isDigit)
	if rest != content {
		markers = ".)"
	}
	if rest == "" || strings.IndexByte(markers, rest[0]) < 0 {
		return content, false
	}
	rest = rest[1:]
	if item := strings.TrimLeft(rest, " \t\u3000"); item != rest || strings.HasPrefix(item, "[") {
		return item, true
	}
	return content, false
}

// labelled returns what follows "label:", in any letter case, bold or not.
func labelled(content, label string) (rest string, found bool) {
	plain := strings.TrimLeft(content, "*_")
	if len(plain) < len(label) || !strings.EqualFold(plain[:len(label)], label) {
		return "", false
	}
	bold := content[:len(content)-len(plain)]
	rest, closed := strings.CutPrefix(plain[len(label):], bold)
	rest = strings.TrimLeft(rest, " \t")
	rest, found = strings.CutPrefix(rest, ":")
	if !found {
		rest, found = strings.CutPrefix(rest, "：")
	}
	if !closed {
		rest = strings.Replace(rest, bold, "", 1)
	}
	return strings.TrimSpace(rest), found
}
