package explain

import (
	"fmt"
	"strings"

	"claude-foundation/internal/evidence/receipt"
)

// Units says how many units ran, where some did not have to.
func Units(counts *receipt.UnitCounts) string {
	if counts == nil || counts.Reused == 0 {
		return ""
	}
	return fmt.Sprintf("units: %d ran, %d reused", counts.Ran, counts.Reused)
}

// WhyUnitsRan gives one line for each reason.
func WhyUnitsRan(counts *receipt.UnitCounts) (lines []string) {
	if counts == nil {
		return nil
	}
	for _, why := range counts.Why {
		names := strings.Join(why.Units, ", ")
		if more := why.Count - len(why.Units); more > 0 {
			names += fmt.Sprintf(" and %d more", more)
		}
		lines = append(lines, "ran "+names+": "+why.Reason)
	}
	return lines
}
