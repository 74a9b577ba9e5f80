package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"claude-foundation/contracts"
)

// Limits on what is read. Formats made of lines have no limit on their size.
const (
	// MaxDocument bounds a JSON or XML report, in bytes.
	MaxDocument = 256 << 20
	// MaxPlainJSON bounds a JSON report of no known tool, which is held whole.
	MaxPlainJSON = 16 << 20
	// MaxDepth bounds the nesting of JSON, XML and subtests.
	MaxDepth = 500
	// MaxLine is how much of one line is looked at.
	MaxLine = 1 << 20
	// MaxHeld bounds the tests of one Go package or one other report.
	MaxHeld = 2_000_000

	headSize = 64 << 10
)

// ErrUnrecognised means that the text is in no known format.
var ErrUnrecognised = errors.New("is in no known report format")

var (
	errCutShort = errors.New("is cut short")
	errTooDeep  = fmt.Errorf("is nested more than %d levels deep", MaxDepth)
	errTooMany  = fmt.Errorf("lists more than %d tests", MaxHeld)
)

// format is one row of the table. Formats made of lines and XML are known by
// their head, JSON ones by their outline.
type format struct {
	name    contracts.ReportFormat
	kind    Kind
	head    func(string) bool
	outline func(outline) bool
	read    func(*Report, source) error
}

var formats = []format{
	{contracts.FormatGoTest, Tests, isGoTest, nil, readGoTest},
	{contracts.FormatJUnit, Tests, isJUnit, nil, readJUnit},
	{contracts.FormatTRX, Tests, isTRX, nil, readTRX},
	{contracts.FormatSpec, Tests, isSpec, nil, readSpec},
	{contracts.FormatTAP, Tests, isTAP, nil, readTAP},
	{contracts.FormatMinitest, Tests, isMinitest, nil, readMinitest},
	{contracts.FormatCargo, Tests, nil, nil, readCargo},
	{contracts.FormatGoBench, Measures, isGoBench, nil, readGoBench},
	{contracts.FormatJest, Tests, nil, isJest, readJest},
	{contracts.FormatMocha, Tests, nil, isMocha, readMocha},
	{contracts.FormatPlaywright, Tests, nil, isPlaywright, readPlaywright},
	{contracts.FormatCTRF, Tests, nil, isCTRF, readCTRF},
	{contracts.FormatRSpec, Tests, nil, isRSpec, readRSpec},
	{contracts.FormatGoogleTest, Tests, nil, isGoogleTest, readGoogleTest},
	{contracts.FormatSARIF, Findings, nil, isSARIF, readSARIF},
	{contracts.FormatAxe, Axe, nil, isAxe, readAxe},
	{contracts.FormatStryker, Mutants, nil, isStryker, readStryker},
	{contracts.FormatHyperfine, Measures, nil, isHyperfine, readHyperfine},
	{contracts.FormatJSON, 0, nil, func(outline) bool { return true }, readPlain},
}

// Read adds one file to the report. A named format is used unless the file is
// plainly in another. An error reads as the rest of a sentence about the file;
// what came before it has been added.
func (r *Report) Read(open Opener, name contracts.ReportFormat) error {
	start := countedAsRead(open)
	f, err := recognise(open, name, start)
	if err != nil {
		return err
	}
	r.Kinds |= f.kind
	return withText(open, func(text io.Reader) error { return f.read(r, source{text, f.name == name, start}) })
}

// FormatOf names the format that a file is plainly in, or is empty.
func FormatOf(open Opener) contracts.ReportFormat {
	found, _ := recognise(open, "", countedAsRead(open))
	return found.name
}

func recognise(open Opener, name contracts.ReportFormat, alreadyRead int) (found format, err error) {
	err = withText(open, func(text io.Reader) error {
		return withBuffer(text, func(buffered *bufio.Reader) error {
			head, err := buffered.Peek(headSize)
			if err != nil && !errors.Is(err, io.EOF) {
				return fmt.Errorf("cannot be read: %w", err)
			}
			found, err = choose(string(head), &bounded{buffered, MaxDocument, alreadyRead}, name)
			return err
		})
	})
	return found, err
}

func choose(head string, text io.Reader, name contracts.ReportFormat) (format, error) {
	notJSON := ErrUnrecognised
	if !isGoTest(head) {
		shape, err := outlineOf(text)
		if err == nil {
			fitsShape := func(f format) bool { return f.outline != nil && f.outline(shape) }
			return formats[slices.IndexFunc(formats, fitsShape)], nil // the last row fits any
		}
		if !errors.Is(err, ErrUnrecognised) {
			return format{}, err
		}
		notJSON = err
	}
	fits := func(f format) bool { return f.head != nil && f.head(head) }
	named := func(f format) bool { return f.name == name && f.outline == nil }
	surely := func(f format) bool { return named(f) && (f.head == nil || fits(f)) }
	for _, preferred := range []func(format) bool{surely, fits, named} {
		if i := slices.IndexFunc(formats, preferred); i >= 0 {
			return formats[i], nil
		}
	}
	return format{}, whyUnrecognised(head, notJSON)
}

var jsonOpening = pattern(`(?m)^[\[\s]*\{\s*"`)

func whyUnrecognised(head string, notJSON error) error {
	switch at := jsonOpening().FindStringIndex(head); {
	case strings.TrimSpace(head) == "":
		return fmt.Errorf("%w: it is empty", ErrUnrecognised)
	case at == nil:
		return ErrUnrecognised
	case at[0] > 0:
		return fmt.Errorf("%w: other output comes before its JSON", ErrUnrecognised)
	}
	return notJSON
}
