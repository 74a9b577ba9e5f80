package report

import (
	"slices"
	"time"

	"claude-foundation/contracts"
)

// testTree builds cases from formats that indent subtests and print a parent's
// result after them, as TAP and Node's spec do.
type testTree struct {
	// open has the results that still lack their parent, least indented first.
	open []*testNode
	size int
}

type testNode struct {
	indent   int
	title    string
	outcome  Outcome
	message  string
	place    contracts.Place
	duration time.Duration
	suite    bool
	children []*testNode
	height   int
}

// add makes a result the parent of those before it that are indented further.
func (t *testTree) add(node *testNode) error {
	first := len(t.open)
	for first > 0 && t.open[first-1].indent > node.indent {
		first--
		node.height = max(node.height, t.open[first].height+1)
	}
	node.children = slices.Clone(t.open[first:])
	t.open = append(t.open[:first], node)
	t.size++
	if t.size > MaxHeld {
		return errTooMany
	}
	if node.height > MaxDepth {
		return errTooDeep
	}
	return nil
}

// withdraw takes back a result that came before its subtests, to be added again after them.
func (t *testTree) withdraw(node *testNode) {
	for at, open := range slices.Backward(t.open) {
		if open == node {
			t.open = slices.Delete(t.open, at, at+1)
			t.size--
			return
		}
	}
}

// flush gives the leaves, and any parent that failed by itself.
func (t *testTree) flush(add func(Case)) {
	for _, node := range t.open {
		node.walk(nil, false, add)
	}
	*t = testTree{}
}

func (n *testNode) walk(parents []string, skipped bool, add func(Case)) (failed bool) {
	path := append(slices.Clip(parents), n.title)
	skipped = skipped || n.outcome == Skipped
	for _, child := range n.children {
		failed = child.walk(path, skipped, add) || failed
	}
	c := titled("", path...)
	c.Outcome, c.Message = n.outcome, n.message
	c.Place, c.Duration = n.place, n.duration
	if skipped {
		c.Outcome = Skipped
	}
	c.Uncounted = len(n.children) > 0 || n.suite && !skipped
	if !c.Uncounted || c.Outcome == Failed && !failed {
		add(c)
	}
	return failed || c.Outcome == Failed
}
