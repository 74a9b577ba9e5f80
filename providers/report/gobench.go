package report

import (
	"math"
	"strings"

	"golang.org/x/perf/benchfmt"
)

var (
	goBenchSign  = pattern(`(?m)^goos: \w+\s*$|^Benchmark\S*\s+\d+\s+[\d.]+ \S+/op`)
	goBenchProcs = pattern(`-\d+$`)
)

func isGoBench(head string) bool { return goBenchSign().MatchString(head) }

func readGoBench(r *Report, in source) error {
	var (
		results   benchfmt.Reader
		pkg       string
		concluded = true
	)
	err := plainLines(in, func(line string) error {
		switch {
		case strings.HasPrefix(line, "pkg: "):
			pkg = line[len("pkg: "):]
		case strings.HasPrefix(line, "goos: "):
			concluded = false
		case line == "PASS" || strings.HasPrefix(line, "ok "):
			concluded = true
		case strings.HasPrefix(line, "FAIL\t") || strings.Contains(line, "--- FAIL: "):
			r.problem(strings.TrimSpace(line), "")
		case len(r.Measures) >= MaxHeld:
			return errTooMany
		case strings.HasPrefix(line, "Benchmark"):
			results.Reset(strings.NewReader(line), "")
			for results.Scan() {
				if result, is := results.Result().(*benchfmt.Result); is {
					r.addBenchmark(pkg, result)
				}
			}
		}
		return nil
	})
	if !concluded {
		r.incomplete("the benchmark output stops before its PASS line")
	}
	return err
}

func (r *Report) addBenchmark(pkg string, result *benchfmt.Result) {
	fullName := "Benchmark" + result.Name.String()
	name := goBenchProcs().ReplaceAllString(fullName, "")
	for _, v := range result.Values {
		if v.OrigUnit != "" {
			v.Value, v.Unit = v.OrigValue, v.OrigUnit
		}
		m := Measure{Scope: pkg, Name: name, Alias: fullName, Value: v.Value, Unit: v.Unit}
		if math.IsNaN(m.Value) || math.IsInf(m.Value, 0) {
			m.Value, m.NotFinite = 0, true
		}
		r.Measures = append(r.Measures, m)
	}
}
