// Package page writes a decision up for a reviewer: as one HTML file that needs
// no network and runs no script, or as Markdown for a pull request. Whatever
// users or their tools wrote stays text in both.
package page

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/check"
	"claude-foundation/internal/decide/audit"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/render/explain"
)

// Report is all that a page shows. Its JSON extends the decision's.
type Report struct {
	gate.Decision
	// Audits has the chain of each judged contract.
	Audits   []audit.Report `json:"audits"`
	Receipts []check.Shown  `json:"receipts"`
	Written  time.Time      `json:"written"`

	diffs        []fileDiff
	diffsLeftOut int
}

// Gather reads what is known of a case. It runs nothing.
func Gather(ctx context.Context, c *check.Case) (r Report, err error) {
	if r.Decision, r.Receipts, err = c.Show(ctx); err != nil {
		return r, err
	}
	for _, p := range c.Packets {
		chain := audit.Packet(p, c.Policy)
		chain.LinkTests(r.Decision)
		r.Audits = append(r.Audits, chain)
	}
	r.Audits = append(r.Audits, audit.Standing(c.Root, c.Policy))
	r.Written = time.Now().UTC().Truncate(time.Second)
	r.diffs, r.diffsLeftOut, err = readDiffs(c.Plan, r.Lines)
	return r, err
}

// headline is the verdict as a title.
func (r Report) headline() string {
	verdict := explain.Verdict(r.Decision)
	return strings.ToUpper(verdict[:1]) + verdict[1:]
}

// scope says what was judged.
func (r Report) scope() []explain.Fact {
	subject := "the work tree"
	if r.Commit != "" {
		subject = "commit " + receipt.Digest(r.Commit).Short()
	}
	return slices.DeleteFunc([]explain.Fact{
		{Label: "Subject", Text: subject},
		{Label: "Change", Text: r.Change},
		{Label: "Target", Text: r.Target},
		{Label: "Base", Text: receipt.Digest(r.Base).Short()},
		{Label: "Workspace", Text: receipt.Digest(strings.TrimPrefix(r.Workspace, "sha256:")).Short()},
		{Label: "Written", Text: r.Written.Format(gate.TimeLayout)},
	}, func(f explain.Fact) bool { return f.Text == "" })
}

// findings parts the edits to the contracts from the other errors, and from the rest.
func (r Report) findings() (edits, errors, notes contracts.Findings) {
	for _, f := range r.Findings {
		switch {
		case f.Code == gate.CodeWeakened:
			edits = append(edits, f)
		case f.Level == contracts.Error:
			errors = append(errors, f)
		default:
			notes = append(notes, f)
		}
	}
	return edits, errors, notes
}

// testRow is the tests of one provider that a change has treated alike.
type testRow struct {
	provider, what string
	gate.TestList
}

// names lists the tests, as far as the decision has them.
func (t testRow) names() string {
	if more := t.Count - len(t.Names); more > 0 {
		return fmt.Sprintf("%s, and %d more", strings.Join(t.Names, ", "), more)
	}
	return strings.Join(t.Names, ", ")
}

var testColumns = []string{"Change", "Provider", "Count", "Tests"}

// tests lists what the change has done to the tests, the worst first.
func (r Report) tests() (rows []testRow) {
	for _, p := range r.Providers {
		if c := p.TestChanges; c != nil {
			rows = append(rows,
				testRow{p.Label(), "lost", c.Lost},
				testRow{p.Label(), "weakened", c.Weakened},
				testRow{p.Label(), "expect something else", c.Changed},
				testRow{p.Label(), "removed or renamed", c.Removed},
				testRow{p.Label(), "not compared", c.NotCompared},
				testRow{p.Label(), "added", c.Added})
		}
	}
	return slices.DeleteFunc(rows, testRow.IsZero)
}

// remarks are what was let through without a waiver.
func (r Report) remarks() []explain.Fact {
	var remarks []explain.Fact
	for _, p := range r.Providers {
		if len(p.Flaky) > 0 {
			remarks = append(remarks, explain.Fact{Label: "flaky", Text: p.Label() + ": " + explain.Flaky(p)})
		}
	}
	for _, left := range r.NotJudged {
		remarks = append(remarks, explain.Fact{Label: "not judged", Text: explain.NotJudged(left)})
	}
	return remarks
}

// grid gives the claims, and the capabilities that any of them needs. Those that
// block come first and, since a reviewer is there for them, a change's before the standing ones.
func (r Report) grid() (claims []gate.ClaimState, columns []contracts.Capability) {
	for _, claim := range r.Claims {
		for _, row := range claim.Evidence {
			if !slices.Contains(columns, row.Capability) && !followsTest(claim, row) {
				columns = append(columns, row.Capability)
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(r.Claims), func(a, b gate.ClaimState) int {
		return cmp.Or(explain.TrueFirst(a.Status.Blocks(), b.Status.Blocks()), explain.TrueFirst(a.Change != "", b.Change != ""), explain.WorstFirst(a.Status, b.Status))
	}), columns
}

// followsTest reports whether a row is the discovery that comes with every test, and stands no worse than that test.
func followsTest(claim gate.ClaimState, row gate.Row) bool {
	asBad := func(test gate.Row) bool { return !row.Status.Worse(test.Status) }
	return row.Capability == contracts.Discovery && slices.ContainsFunc(evidenceOf(claim, contracts.Test), asBad)
}

func evidenceOf(claim gate.ClaimState, capability contracts.Capability) []gate.Row {
	return slices.DeleteFunc(slices.Clone(claim.Evidence), func(row gate.Row) bool { return row.Capability != capability })
}

// refusal is a claim about side effects that one of the two gates would not let be made.
type refusal struct{ claim, effect, reason string }

func (r Report) refusals() []refusal {
	var all []refusal
	for _, claim := range r.Claims {
		for _, row := range claim.Evidence {
			if row.Blocked != nil {
				effect := string(row.Effect.Dimension) + ", " + strings.ReplaceAll(string(row.Effect.Kind), "_", " ")
				all = append(all, refusal{claim.Label(), effect, cmp.Or(row.Reason, row.Blocked.Reason)})
			}
		}
	}
	return all
}
