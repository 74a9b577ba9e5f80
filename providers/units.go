package providers

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode"

	"claude-foundation/contracts"
	"claude-foundation/providers/report"
)

// unit is a multiple of the base unit of some dimension.
type unit struct {
	dimension string
	size      float64
}

func knownUnit(name string) (unit, bool) {
	switch strings.ToLower(name) {
	case "ns":
		return unit{"time", 1}, true
	case "us", "µs", "μs":
		return unit{"time", 1e3}, true
	case "ms":
		return unit{"time", 1e6}, true
	case "s", "sec", "seconds":
		return unit{"time", 1e9}, true
	case "m", "min":
		return unit{"time", 60e9}, true
	case "b", "bytes":
		return unit{"size", 1}, true
	case "kb":
		return unit{"size", 1e3}, true
	case "mb":
		return unit{"size", 1e6}, true
	case "gb":
		return unit{"size", 1e9}, true
	case "kib":
		return unit{"size", 1 << 10}, true
	case "mib":
		return unit{"size", 1 << 20}, true
	case "gib":
		return unit{"size", 1 << 30}, true
	}
	return unit{name, 1}, false
}

// parseUnit reads "ms", "MB/s" or "allocs/op". A closing "/op" is ignored.
func parseUnit(name string) unit {
	over, under, isRate := strings.Cut(strings.TrimSuffix(strings.TrimSpace(name), "/op"), "/")
	u, _ := knownUnit(over)
	if isRate {
		per, _ := knownUnit(under)
		return unit{u.dimension + "/" + per.dimension, u.size / per.size}
	}
	return u
}

// convert puts a measure in another unit of its dimension. A bare number has
// the unit that ends its name, as in p95_ms or bundleKb.
func convert(m report.Measure, to string) (float64, bool) {
	if m.Unit == "" && to != "" {
		m.Unit = unitInName(m.Name)
	}
	if m.NotFinite {
		m.Value = math.NaN()
	}
	from, target := parseUnit(m.Unit), parseUnit(to)
	return m.Value * from.size / target.size, from.dimension == target.dimension
}

func unitInName(name string) string {
	for i := max(1, len(name)-len("seconds")); i < len(name)-1; i++ {
		before, first := rune(name[i-1]), rune(name[i])
		startsWord := strings.ContainsRune("_- ", before) || unicode.IsUpper(first) && !unicode.IsUpper(before)
		// "min" is as often a minimum as minutes.
		if _, known := knownUnit(name[i:]); known && startsWord && !strings.EqualFold(name[i:], "min") {
			return name[i:]
		}
	}
	return ""
}

// withinBound allows for the rounding of a conversion, and never holds for NaN.
func withinBound(value, most float64) bool { return value <= most+1e-12*math.Abs(most) }

func unitName(name string) string { return cmp.Or(name, "no unit") }

func amount(value float64, unit string) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 6, 64), 64)
	return strings.TrimSpace(strconv.FormatFloat(rounded, 'f', -1, 64) + " " + unit)
}

// AtMost reports whether one quantity is no more than another, in whatever units they are written.
func AtMost(a, b contracts.Quantity) bool {
	value, convertible := convert(report.Measure{Value: a.Value, Unit: a.Unit}, b.Unit)
	return convertible && withinBound(value, b.Value)
}
