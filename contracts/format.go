package contracts

// ReportFormat names a report's format; empty means recognise it by structure.
type ReportFormat string

// The formats that reportFormat accepts.
const (
	// FormatJSON is any JSON report: a known runner's, else the count rule.
	FormatJSON       ReportFormat = "json"
	FormatGoTest     ReportFormat = "go-test"
	FormatJUnit      ReportFormat = "junit"
	FormatTAP        ReportFormat = "tap"
	FormatSpec       ReportFormat = "spec"
	FormatJest       ReportFormat = "jest"
	FormatMocha      ReportFormat = "mocha"
	FormatPlaywright ReportFormat = "playwright"
	FormatCTRF       ReportFormat = "ctrf"
	FormatCargo      ReportFormat = "cargo"
	FormatTRX        ReportFormat = "trx"
	FormatMinitest   ReportFormat = "minitest"
	FormatRSpec      ReportFormat = "rspec"
	FormatGoogleTest ReportFormat = "googletest"
	FormatSARIF      ReportFormat = "sarif"
	FormatAxe        ReportFormat = "axe"
	FormatStryker    ReportFormat = "stryker"
	FormatGoBench    ReportFormat = "go-bench"
	FormatHyperfine  ReportFormat = "hyperfine"
)
