package render

import (
	"fmt"

	"claude-foundation/contracts"
	"claude-foundation/internal/command/land"
	"claude-foundation/internal/decide/gate"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/work/share"
	"claude-foundation/providers"
)

// Landing prints the decision on a merge, and what became of the target.
func (p *Printer) Landing(r land.Result) {
	if r.Commit == "" {
		p.Findings(r.Findings)
	} else {
		p.Decision(r.Decision)
	}
	target := r.Target
	if r.Remote != "" {
		target += " on " + r.Remote
	}
	move := fmt.Sprintf("from %s to %s (%s)", receipt.Digest(r.Base).Short(), receipt.Digest(r.Commit).Short(), r.Strategy)
	switch r.Outcome {
	case land.Landed:
		p.Text("Landed: " + target + " moved " + move + ".")
		if r.Behind != "" {
			p.next("", contracts.Quote("git", "push", r.Behind, r.Target))
		}
	case land.WouldLand:
		p.Text("Dry run: " + target + " would move " + move + ".")
	case land.Contained:
		p.Text("Nothing to land: " + target + " has this work already.")
	default:
		p.Text("Not landed: " + target + " was left as it is.")
	}
}

// Archived prints the decision on a change, and where its packet went.
func (p *Printer) Archived(a land.Archived) {
	p.Decision(a.Decision)
	if !a.Allowed {
		return
	}
	p.Text("Archived " + a.Change + ". Its receipts are listed in " + a.Record + ".")
	if len(a.Kept) > 0 {
		p.Text("Kept " + providers.Plural(len(a.Kept), "claim") + " in the standing contract.")
	}
	p.Findings(a.Notes)
	p.next("", "commit the result, then "+gate.Invocation("land"))
}

// Fetched prints what came from a remote.
func (p *Printer) Fetched(t share.Transfer) {
	if !t.Shared {
		p.Text(t.Remote + " has no shared receipts.")
		return
	}
	p.Text("Fetched " + providers.Plural(t.Received, "receipt") + " from " + t.Remote + ".")
	if t.Junk > 0 {
		p.Text("Ignored " + providers.Plural(t.Junk, "damaged or foreign file") + " there.")
		p.next("", gate.Invocation("evidence", "push")+" removes them")
	}
}

// Pushed prints what went to a remote, and what did not.
func (p *Printer) Pushed(t share.Transfer) {
	sent := providers.Plural(t.Sent, "receipt")
	if t.Artifacts > 0 {
		sent += " and " + providers.Plural(t.Artifacts, "artifact")
	}
	p.Text("Pushed " + sent + " to " + t.Remote + ".")
	if t.Expired > 0 {
		p.Text("Removed " + providers.Plural(t.Expired, "expired receipt") + " there.")
	}
	if t.Junk > 0 {
		p.Text("Removed " + providers.Plural(t.Junk, "damaged or foreign file") + " there.")
	}
	if len(t.TooLarge) > 0 {
		p.Text("Too large to share: " + gate.Few(t.TooLarge, 5))
	}
	if len(t.Unshared) > 0 {
		p.Text("These have cleanCheckout: false, so their runs are not shared: " + gate.Few(t.Unshared, 5))
	}
}
