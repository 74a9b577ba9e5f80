package report

import (
	"cmp"
	"slices"
	"strconv"
)

var tapPlan = pattern(`^1\.\.(\d{1,9})\s*(?:#\s*(?i:skip\S*\s*)?(.*))?$`)

// tapLevel is the plan and the points so far at one indent.
type tapLevel struct {
	planned   bool
	plan, ran int
	// reason is the comment after the plan, which says why an empty one is empty.
	reason string
	// highest is the greatest number that a point gave itself.
	highest int
	last    *testNode
}

func (p *tapParser) level(indent int) *tapLevel {
	if p.levels[indent] == nil {
		p.levels[indent] = &tapLevel{}
	}
	p.begun = true
	return p.levels[indent]
}

func (p *tapParser) plan(line string, indent int) {
	match := tapPlan().FindStringSubmatch(line)
	if match == nil {
		return
	}
	if indent == 0 && p.level(0).planned {
		p.endDocument()
	}
	level := p.level(indent)
	level.planned = true
	level.reason = match[2]
	level.plan, _ = strconv.Atoi(match[1])
	p.last = nil
}

// closeSubtests ends the levels under a point. One whose subtest planned nothing is no pass.
func (p *tapParser) closeSubtests(parent *testNode) {
	own := p.closeBelow(parent.indent)
	if own.planned && own.plan == 0 && parent.outcome == Passed {
		parent.outcome, parent.message = Skipped, cmp.Or(own.reason, "the subtest asserts nothing")
	}
}

// closeBelow holds every level deeper than indent to its plan, and gives the shallowest.
func (p *tapParser) closeBelow(indent int) (shallowest tapLevel) {
	var deeper []int
	for at := range p.levels {
		if at > indent {
			deeper = append(deeper, at)
		}
	}
	slices.Sort(deeper)
	for i, at := range deeper {
		level := p.levels[at]
		delete(p.levels, at)
		if i == 0 {
			shallowest = *level
		}
		if level.planned && level.plan != level.ran {
			p.report.incomplete("the TAP plan is %d tests, but %d ran", level.plan, level.ran)
		} else if level.planned && level.highest > level.plan {
			p.report.incomplete("the TAP plan is %d tests, but one has the number %d", level.plan, level.highest)
		}
	}
	return shallowest
}

func (p *tapParser) endDocument() {
	if !p.begun {
		return
	}
	if !p.level(0).planned {
		p.report.incomplete("the TAP output has no plan, so it may be cut short")
	} else if len(p.levels) > 1 {
		p.report.incomplete("the TAP output stops inside a subtest")
	}
	p.closeBelow(-1)
	p.tree.flush(p.report.addNode)
	p.documents++
	p.begun = false
	p.last = nil
}
