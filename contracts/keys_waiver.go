package contracts

import "gopkg.in/yaml.v3"

// waiversShape keeps free text verbatim, because a signature covers it.
func waiversShape() shape[[]Waiver] {
	return listOf(then(record("a waiver",
		key("claim", claimID(), func(w *Waiver) *ClaimID { return &w.Claim },
			"The claim whose capability is excused."),
		key("capability", capability(), func(w *Waiver) *Capability { return &w.Capability },
			"The capability excused; never `acceptance`."),
		key("test", verbatim(), func(w *Waiver) *string { return &w.Test },
			"The flaky test excused."),
		key("finding", text[string](), func(w *Waiver) *string { return &w.Finding },
			"The code of the finding excused."),
		key("digest", text[string](), func(w *Waiver) *string { return &w.Digest },
			"Pins what is excused, so that the waiver does not outlive an edit to it.").mandatory(),
		key("reason", statement(), func(w *Waiver) *string { return &w.Reason },
			"Why the exception is made.").mandatory(),
		key("by", statement(), func(w *Waiver) *string { return &w.By },
			"Who decided.").mandatory(),
		key("reference", verbatim(), func(w *Waiver) *string { return &w.Reference },
			"Where the decision is recorded."),
		key("base", verbatim(), func(w *Waiver) *string { return &w.Base },
			"The commit that the work was based on. It only tells this waiver from an earlier one in the same words."),
		key("expires", date(), func(w *Waiver) *string { return &w.Expires },
			"The last day on which it holds, as YYYY-MM-DD in UTC.").mandatory(),
		key("signature", verbatim(), func(w *Waiver) *string { return &w.Signature },
			"Needed where `policy.trust` exists."),
	), checkWaiver))
}

func checkWaiver(r *reader, n *yaml.Node, w *Waiver) {
	w.Place = r.place(n)
	if n.Kind == yaml.MappingNode && !exactlyOne(hasKey(n, "capability"), hasKey(n, "test"), hasKey(n, "finding")) {
		r.fail(n, "invalid-waiver", `a waiver excuses exactly one "capability", "test" or "finding"`,
			"remove it, and write it with claude-foundation change waive")
	}
	if w.Capability == Acceptance {
		r.fail(keyOr(n, "capability"), "invalid-waiver", "acceptance cannot be waived",
			"remove the waiver, and record the acceptance with claude-foundation evidence record")
	}
}
