package report

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

var (
	tapVersion   = pattern(`(?m)^TAP version \d+\s*$`)
	tapPoint     = pattern(`^(not )?ok(?:$|\s+(\d+\b)?\s*(?:-(?:\s+|$))?(.*))`)
	tapOpening   = pattern(`^(?:not )?ok(?: \d+\b| - )`)
	tapDirective = pattern(`(?i)(?:^|\s)#\s*(skip\w*|todo\w*|expected failure)\S*\s*(.*)$`)
)

func isTAP(head string) bool {
	for line := range strings.Lines(head) {
		line = strings.TrimSpace(line)
		if !isBanner(line) && !strings.HasPrefix(line, "#") {
			return tapPlan().MatchString(line) || tapOpening().MatchString(line) || tapVersion().MatchString(head)
		}
	}
	return false
}

type tapParser struct {
	report *Report
	tree   testTree
	levels map[int]*tapLevel
	last   *testNode
	// headings has the name in the last "# Subtest" comment at each indent.
	headings map[int]string
	// block is the YAML after a point, while it is being read.
	block *tapBlock
	// printed are the comments since the last point, and before those that led up to it.
	// Node puts there what a test file printed, and marks the file's point with its exit code.
	printed, before string
	exited          bool
	// documents counts the runs, since a command may print several.
	documents int
	begun     bool
}

func readTAP(r *Report, in source) error {
	p := tapParser{report: r, levels: map[int]*tapLevel{}, headings: map[int]string{}}
	err := plainLines(in, p.line)
	if p.documents == 0 && !p.begun {
		r.incomplete("the output holds no TAP")
	} else if p.block != nil {
		r.incomplete("the TAP output is cut short")
	}
	p.endDocument()
	return err
}

func (p *tapParser) line(raw string) error {
	line := strings.TrimLeft(raw, " \t")
	indent := len(raw) - len(line)
	if p.block != nil && (line == "" || indent > p.last.indent) {
		p.yaml(line, indent)
		return nil
	}
	p.block = nil
	switch {
	case line == "---" && p.last != nil && indent > p.last.indent:
		p.block = &tapBlock{}
	case strings.HasPrefix(line, "# Subtest"):
		_, name, _ := strings.Cut(line, ": ")
		p.headings[indent] = name
		p.last = nil
	case strings.HasPrefix(line, "#"):
		p.printed = extend(p.printed, line[1:])
		if p.last != nil && p.last.outcome == Failed && !p.exited && !nodeTotal().MatchString(line) {
			p.last.message = extend(p.last.message, line[1:])
		}
	case strings.HasPrefix(raw, "TAP version "):
		p.endDocument()
		p.begun = true
	case strings.EqualFold(line[:min(len(line), 9)], "Bail out!"):
		p.report.problem("the run bailed out", line[9:])
	case strings.HasPrefix(line, "1.."):
		p.plan(line, indent)
	case strings.HasPrefix(line, "ok") || strings.HasPrefix(line, "not ok"):
		return p.point(line, indent)
	case line == "}":
		return p.closeBrace(indent)
	}
	return nil
}

func (p *tapParser) point(line string, indent int) error {
	match := tapPoint().FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	if top := p.level(0); indent == 0 && match[2] == "1" && top.planned && top.ran == top.plan {
		p.endDocument()
	}
	node := tapNode(match[1] == "", match[3])
	node.indent = indent
	// Perl names a skipped subtest only in its heading.
	node.title = cmp.Or(node.title, p.headings[indent], "test "+match[2])
	delete(p.headings, indent)
	p.closeSubtests(node)
	level := p.level(indent)
	number, _ := strconv.Atoi(match[2])
	level.ran++
	level.highest = max(level.highest, number)
	level.last = node
	p.last = node
	p.before, p.printed = p.printed, ""
	p.exited = false
	return p.tree.add(node)
}

// tapNode reads what follows a point's number: a title, and perhaps a directive.
func tapNode(ok bool, text string) *testNode {
	node := &testNode{title: text}
	if ok {
		node.outcome = Passed
	}
	if at := tapDirective().FindStringSubmatchIndex(node.title); at != nil {
		directive, reason := strings.ToLower(node.title[at[2]:at[3]]), node.title[at[4]:]
		node.title = node.title[:at[0]]
		switch {
		case directive == "todo":
			node.outcome, node.message = Skipped, cmp.Or(reason, directive)
		case ok && directive == "expected failure":
			node.outcome, node.message = Skipped, expectedFailure
		case ok:
			node.outcome, node.message = Skipped, reason
		}
	}
	if title, duration, timed := strings.Cut(node.title, " # time="); timed { // node-tap's
		rest := strings.TrimLeft(duration, "0123456789.ms")
		node.title = title + rest
		node.duration, _ = time.ParseDuration(strings.TrimSuffix(duration, rest))
	}
	if strings.Contains(node.title, `\`) {
		node.title = strings.NewReplacer(`\#`, "#", `\\`, `\`).Replace(node.title)
	}
	node.title = strings.TrimSpace(node.title)
	return node
}

// closeBrace ends a subtest that is printed after its point, between braces, as Perl's Test2 does.
func (p *tapParser) closeBrace(indent int) error {
	level := p.levels[indent]
	if level == nil || level.last == nil || len(level.last.children) > 0 || !strings.HasSuffix(level.last.title, " {") {
		return nil
	}
	node := level.last
	level.last = nil
	p.tree.withdraw(node)
	node.title = strings.TrimSuffix(node.title, " {")
	p.last = nil
	p.closeSubtests(node)
	return p.tree.add(node)
}

// tapBlock is the YAML block that describes a point. Runners write it too loosely for a YAML parser.
type tapBlock struct {
	// indent is that of the block's keys, and key the one whose value is being read.
	indent int
	key    string
	// details are the entries with no meaning here, which are shown if a failure has no message.
	details string
}

func (p *tapParser) yaml(line string, indent int) {
	block, point := p.block, p.last
	value := line
	if line != "" && (block.indent == 0 || indent <= block.indent) {
		block.indent = cmp.Or(block.indent, indent)
		block.key, value, _ = strings.Cut(line, ":")
	}
	value = strings.Trim(value, ` '"`)
	switch block.key {
	case "...":
		if point.outcome == Failed {
			point.message = cmp.Or(point.message, block.details)
		}
		p.block = nil
	case "type":
		point.suite = value == "suite"
	case "duration_ms":
		point.duration = parseDuration(value, time.Millisecond)
	case "location", "at", "stack":
		point.place = cmp.Or(point.place, placeIn(value))
	case "exitCode":
		p.exited = true
		if point.outcome == Failed {
			point.message = cmp.Or(point.message, p.before)
		}
	case "error", "message":
		if point.outcome == Failed && strings.Trim(value, "|>-") != "" {
			point.message = extend(point.message, value)
		}
	default:
		block.details = extend(block.details, strings.TrimSuffix(line, " |-"))
	}
}
