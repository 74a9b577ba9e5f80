package report

var (
	sourceFile = pattern(`^(?:(?:/|[A-Za-z]:\\|file://).*|\S*(?:test|spec|/)\S*)\.[cm]?[jt]sx?$`)
	nodeTotal  = pattern(`^[ℹ#] (tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) (\d+)[\d.]*$`)
)

// nodeExpectedFailure marks a test that failed as it should. Node's totals count it as a pass.
const nodeExpectedFailure = "EXPECTED FAILURE"

// isFile is true of a file that Node lists as a test, because it has none or does not load.
func isFile(c Case) bool { return len(c.Path) == 1 && sourceFile().MatchString(c.Name) }

func (r *Report) addNode(c Case) {
	if !isFile(c) {
		r.add(c)
	} else if c.Outcome == Failed {
		r.problem(c.Name, c.Message)
	}
}

// addNodeUpTo counts no more passes than Node's closing total. Outside TAP an
// empty suite looks like a passing test, and only that total tells.
func (r *Report) addNodeUpTo(passes int, cases []Case) {
	for _, c := range cases {
		if c.Outcome == Passed && isFile(c) || c.Outcome == Skipped && c.Message == nodeExpectedFailure {
			passes--
		}
	}
	for _, c := range cases {
		if c.Outcome == Passed && !isFile(c) {
			passes--
			c.Uncounted = passes < 0
		}
		r.addNode(c)
	}
	r.EmptySuites += max(0, -passes)
}
