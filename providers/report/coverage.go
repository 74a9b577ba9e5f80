package report

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Coverage is what a coverage report says.
type Coverage struct {
	// Files says, for each line with code, whether it ran. The paths are as the report spells them.
	Files map[string]map[int]bool
	// Folders are those that the report says its paths are relative to.
	Folders []string
	// ByImportPath is true for Go's, whose paths start with that of a module.
	ByImportPath bool
}

var (
	lcovHead      = pattern(`^\s*(TN|SF):`)
	coberturaHead = pattern(xmlProlog + `<coverage\s[^>]*line-rate`)
	profileHead   = pattern(`^mode: (set|count|atomic)\s`)
	profileLine   = pattern(`^(.*):(\d+)\.\d+,(\d+)\.\d+ (\d+) (\d+)$`)
)

// longestBlock bounds the lines that one row of a Go profile may stand for.
const longestBlock = 100_000

// ReadCoverage reads LCOV, Cobertura or a Go profile. Of any other text it gives [ErrUnrecognised].
func ReadCoverage(open Opener) (Coverage, error) {
	c := Coverage{Files: map[string]map[int]bool{}}
	err := withText(open, func(text io.Reader) error {
		buffered := bufio.NewReader(&bounded{Reader: text, limit: MaxDocument})
		head, _ := buffered.Peek(buffered.Size()) // A short file has a short head.
		switch {
		case lcovHead().Match(head):
			return c.readLCOV(buffered)
		case coberturaHead().Match(head):
			return c.readCobertura(xmlDecoder(source{Reader: buffered}))
		case profileHead().Match(head):
			return c.readProfile(buffered)
		}
		return ErrUnrecognised
	})
	return c, err
}

func (c *Coverage) add(file string, line int, hits string) error {
	count, err := strconv.ParseFloat(hits, 64)
	if err != nil || line < 1 {
		return fmt.Errorf("has a line of %s with no number or no count", file)
	}
	if c.Files[file] == nil {
		c.Files[file] = map[int]bool{}
	}
	c.Files[file][line] = c.Files[file][line] || count > 0
	return nil
}

func (c *Coverage) readLCOV(text io.Reader) error {
	var file string
	err := plainLines(text, func(line string) error {
		switch kind, rest, _ := strings.Cut(line, ":"); kind {
		case "SF":
			file = rest
		case "end_of_record":
			file = ""
		case "DA":
			fields := strings.Split(rest+",", ",")
			number, _ := strconv.Atoi(fields[0])
			return c.add(file, number, fields[1])
		}
		return nil
	})
	if err == nil && file != "" {
		return errCutShort
	}
	return err
}

func (c *Coverage) readCobertura(decoder *xml.Decoder) error {
	var file string
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		element, _ := token.(xml.StartElement)
		switch element.Name.Local {
		case "source":
			var folder string
			err = decoder.DecodeElement(&folder, &element)
			c.Folders = append(c.Folders, strings.TrimSpace(folder))
		case "class":
			file = attribute(element, "filename")
		case "line":
			number, _ := strconv.Atoi(attribute(element, "number"))
			err = c.add(file, number, attribute(element, "hits"))
		}
		if err != nil {
			return xmlError(err)
		}
	}
}

func (c *Coverage) readProfile(text io.Reader) error {
	c.ByImportPath = true
	return plainLines(text, func(line string) error {
		match := profileLine().FindStringSubmatch(line)
		if match == nil || match[4] == "0" {
			return nil // It is the mode, or a block with no statement.
		}
		first, _ := strconv.Atoi(match[2])
		last, _ := strconv.Atoi(match[3])
		for number := first; number <= last && number-first < longestBlock; number++ {
			if err := c.add(match[1], number, match[5]); err != nil {
				return err
			}
		}
		return nil
	})
}
