package report

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// xmlProlog matches all that may come before the root element.
const xmlProlog = `(?s)^\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^>]*>\s*)*`

// xmlDecoder ignores the declared encoding, since a source is UTF-8 already.
func xmlDecoder(in source) *xml.Decoder {
	allowed := transform.Chain(controlReferences{}, runes.Map(pictureOfControl))
	decoder := xml.NewDecoder(transform.NewReader(&bounded{in, MaxDocument, in.alreadyRead}, allowed))
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	return decoder
}

// pictureOfControl stands in for the control characters that XML forbids, and that runners copy into it anyway.
func pictureOfControl(c rune) rune {
	if c < ' ' && c != '\t' && c != '\n' && c != '\r' {
		return '␀' + c
	}
	if c == 0xFFFE || c == 0xFFFF {
		return utf8.RuneError
	}
	return c
}

// controlReferences spells out the references to characters that XML forbids, such as "&#27;".
type controlReferences struct{ transform.NopResetter }

const longestReference = len("&#x0000001B;")

func (controlReferences) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		rest := src[read:]
		plain := bytes.IndexByte(rest, '&')
		if plain < 0 {
			plain = len(rest)
		}
		switch {
		case len(dst)-written < utf8.UTFMax:
			return written, read, transform.ErrShortDst
		case plain > 0:
			n := copy(dst[written:], rest[:plain])
			written, read = written+n, read+n
		case len(rest) < longestReference && !atEOF:
			return written, read, transform.ErrShortSrc
		default:
			c, size := forbiddenReference(rest[:min(len(rest), longestReference)])
			written += utf8.EncodeRune(dst[written:], c)
			read += size
		}
	}
	return written, read, nil
}

// forbiddenReference reads a reference to a forbidden character from the start of a text, or else its "&" alone.
func forbiddenReference(text []byte) (c rune, size int) {
	reference, _, ended := bytes.Cut(text, []byte(";"))
	digits, numeric := bytes.CutPrefix(reference, []byte("&#"))
	if !ended || !numeric {
		return '&', 1
	}
	base := 10
	if hex, is := bytes.CutPrefix(digits, []byte("x")); is {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(string(digits), base, 16)
	if err != nil || pictureOfControl(rune(code)) == rune(code) {
		return '&', 1
	}
	return rune(code), len(reference) + 1
}

func xmlError(err error) error {
	syntax, is := errors.AsType[*xml.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("has no testsuite element")
	case is && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return errCutShort
	case is:
		return fmt.Errorf("is not valid XML at line %d: %s", syntax.Line, Cut(syntax.Msg, 100))
	}
	return err
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}
