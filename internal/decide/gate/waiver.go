package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"claude-foundation/contracts"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/providers"
)

// CapabilityDigest pins a waiver to one capability of a claim as it is worded.
func CapabilityDigest(claim receipt.Digest, capability contracts.Capability) string {
	return string(receipt.Sum("waiver/capability", claim, capability)[:32])
}

// TestDigest pins a waiver to one test's name.
func TestDigest(test string) string { return string(receipt.Sum("waiver/test", test)[:32]) }

// Expired reports whether the waiver's last day is over. An unreadable date is.
func Expired(w contracts.Waiver, now time.Time) bool {
	lastDay, err := time.Parse(time.DateOnly, w.Expires)
	return err != nil || !now.Before(lastDay.AddDate(0, 0, 1))
}

// Unwaivable says why no waiver may excuse this capability of a claim, or is empty.
func Unwaivable(policy contracts.Policy, impact contracts.Impact, capability contracts.Capability) string {
	switch {
	case capability == contracts.Acceptance:
		return "acceptance cannot be waived"
	case slices.Contains(policy.ForbidWaivers, impact):
		return fmt.Sprintf("policy.forbidWaivers forbids waivers for claims of %s impact", impact)
	}
	return ""
}

// defect says why a waiver does not hold, or is empty if it does.
func (w Waiver) defect(now time.Time) string {
	switch {
	case Expired(w.Waiver, now):
		return "its waiver expired on " + w.Expires
	case w.Spent:
		return "its waiver was for an earlier edit; this one needs a reason of its own"
	case !w.Signed:
		return "its waiver is not signed by a key that policy.trust lists for waivers"
	}
	return ""
}

// ExcusedTests names the flaky tests, and the mutants, that waivers set aside.
func ExcusedTests(waivers []Waiver, now time.Time) []string {
	var tests []string
	for _, w := range waivers {
		if w.Test != "" && w.Digest == TestDigest(w.Test) && w.defect(now) == "" {
			tests = append(tests, w.Test)
		}
		if w.Finding == CodeMutant && w.defect(now) == "" {
			tests = append(tests, providers.MutantPrefix+w.Digest)
		}
	}
	return tests
}

// topic is what a waiver is about: a claim of a change, a test, or a finding's digest.
type topic struct {
	change        string
	claim         contracts.ClaimID
	test, finding string
}

func byTopic(waivers []Waiver) map[topic][]int {
	positions := map[topic][]int{}
	for i, w := range waivers {
		t := topic{test: w.Test}
		if w.Capability != "" {
			t = topic{change: w.Change, claim: w.Claim}
		} else if w.Finding != "" {
			t = topic{finding: w.Digest}
		}
		positions[t] = append(positions[t], i)
	}
	return positions
}

// excuse finds a waiver that holds among those that are about something. If
// there is none, defect says what is wrong with the nearest.
func (d *decider) excuse(
	t topic, about func(Waiver) bool, digest func(Waiver) string, forbidden string,
) (found *Waiver, defect string) {
	for _, i := range d.waiversOf[t] {
		switch w := d.Waivers[i]; {
		case !about(w):
		case forbidden != "":
			return nil, forbidden
		case w.Digest != digest(w):
			defect = "its waiver was given for another wording"
		case w.defect(d.Now) != "":
			defect = w.defect(d.Now)
		default:
			d.used[i] = true
			return &d.Waivers[i], ""
		}
	}
	return nil, defect
}

// waiveCapability lets a waiver stand in for evidence that blocks.
func (d *decider) waiveCapability(s Assessment, claim *Claim, capability contracts.Capability) Assessment {
	if !s.Status.Blocks() {
		return s
	}
	waiver, defect := d.excuse(topic{change: claim.Change, claim: claim.ID},
		func(w Waiver) bool { return slices.Contains(w.Capability.WithImplied(), capability) },
		func(w Waiver) string { return CapabilityDigest(claim.Digest, w.Capability) },
		Unwaivable(d.Policy, claim.Impact, capability))
	switch {
	case waiver != nil:
		s.Result = providers.Blocked(providers.Waived, waiver.describe(), "")
		s.Changes = nil
	case defect != "":
		s.Reason += " (" + defect + ")"
	}
	return s
}

// waiveTests turns a pass that set failing tests aside into a waived one, unless the
// policy forbids that. For a failure, it says why a waiver of the test did not hold.
func (d *decider) waiveTests(e *evidence, s Assessment, impact contracts.Impact) Assessment {
	if s.Receipt != nil && s.Receipt.Verdict.Mutants != nil {
		return d.waiveMutants(s, impact)
	}
	switch s.Status {
	case providers.Fail:
		for _, failure := range s.Receipt.Verdict.Failures {
			if defect := d.defectOfTestWaiver(failure.Name); failure.Test && defect != "" {
				s.Reason += " (" + defect + ")"
				break
			}
		}
	case providers.Pass:
		for _, test := range s.Receipt.Verdict.Excused {
			if !slices.Contains(e.PassedOnce, test) {
				reason := test + " failed, and its waiver needs a flaky test: it has never passed on this content"
				s.Result = providers.Blocked(providers.Fail, reason, "")
				s.NeverPassed = true
				return s
			}
			waiver, defect := d.excuse(topic{test: test},
				func(w Waiver) bool { return w.Test == test },
				func(Waiver) string { return TestDigest(test) },
				Unwaivable(d.Policy, impact, contracts.Test))
			if waiver == nil {
				reason := fmt.Sprintf("%s failed (%s)", test, cmp.Or(defect, "no waiver names it"))
				s.Result = providers.Blocked(providers.Fail, reason, "")
				return s
			}
			s.Status, s.Reason = providers.Waived, test+" failed; "+waiver.describe()
		}
	}
	return s
}

func (d *decider) defectOfTestWaiver(test string) string {
	for _, i := range d.waiversOf[topic{test: test}] {
		if defect := d.Waivers[i].defect(d.Now); defect != "" {
			return defect
		}
	}
	return ""
}

// waiveFinding turns an error into a notice if a waiver names it.
func (d *decider) waiveFinding(f contracts.Finding) contracts.Finding {
	if f.Level != contracts.Error || f.Digest == "" {
		return f
	}
	if strings.HasSuffix(f.Next, WaiveFinding(receipt.Digest(f.Digest))) {
		f.Next += d.baseFlag()
	}
	waiver, defect := d.excuse(topic{finding: f.Digest},
		func(w Waiver) bool { return w.Finding == f.Code },
		func(Waiver) string { return f.Digest }, "")
	switch {
	case waiver != nil:
		f.Level, f.Next = contracts.Notice, ""
		f.Message += " (" + waiver.describe() + ")"
	case defect != "":
		f.Message += " (" + defect + ")"
	}
	return f
}

func (w Waiver) describe() string {
	return fmt.Sprintf("waived by %s until %s: %s", w.By, w.Expires, w.Reason)
}

// Subject names what the waiver excuses.
func (w Waiver) Subject() string {
	switch {
	case w.Test != "":
		return "the flaky test " + w.Test
	case w.Finding != "":
		return "the finding " + w.Finding + " " + receipt.Digest(w.Digest).Short()
	}
	return fmt.Sprintf("%s of claim %s", w.Capability, receipt.Label(w.Change, w.Claim))
}
