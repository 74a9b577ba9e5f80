package report

import (
	"math"
	"strconv"
	"strings"
	"time"

	"claude-foundation/contracts"
)

var filePlace = pattern(`(?:^|[\s('"])(?:file://)?((?:[A-Za-z]:)?[^\s:('"]+\.[A-Za-z]\w*):(\d{1,9})\b`)

// placeIn finds the first "file:line" in a text that is not in an installed package.
func placeIn(text string) contracts.Place {
	for _, match := range filePlace().FindAllStringSubmatch(uncoloured(text), maxMessageLines) {
		if !strings.Contains(match[1], "node_modules") {
			line, _ := strconv.Atoi(match[2])
			return contracts.Place{Path: strings.Clone(match[1]), Line: line}
		}
	}
	return contracts.Place{}
}

// placeOf is where a test is declared or, if the report gives only its file, the line there at which it failed.
func placeOf(file string, line int, message string) contracts.Place {
	if _, rest, found := strings.Cut(message, file+":"); found && line == 0 && file != "" {
		digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		line, _ = strconv.Atoi(rest[:min(digits, 9)])
	}
	return contracts.Place{Path: file, Line: line}
}

// toDuration is a number of some unit as a duration, or zero if it cannot be one.
func toDuration(amount float64, unit time.Duration) time.Duration {
	if nanoseconds := amount * float64(unit); nanoseconds > 0 && nanoseconds < math.MaxInt64 {
		return time.Duration(math.Round(nanoseconds))
	}
	return 0
}

// parseDuration is toDuration for a number in a text.
func parseDuration(amount string, unit time.Duration) time.Duration {
	number, _ := strconv.ParseFloat(amount, 64)
	return toDuration(number, unit)
}
