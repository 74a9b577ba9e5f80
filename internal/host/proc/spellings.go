package proc

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf16"
)

// minSecretLine spares lines such as "{" in a secret that has several.
const minSecretLine = 8

// InReports lists a secret as it is, and as JSON and XML reports would spell it.
// Given all of these, [Mask] also finds one report quoted inside another.
func InReports(secret string) []string {
	markup := html.EscapeString(secret)
	return []string{
		secret, inJSON(secret, true), inJSON(secret, false), markup,
		strings.NewReplacer("&#34;", "&quot;", "&#39;", "&apos;").Replace(markup),
		strings.NewReplacer("&#34;", "&quot;", "&#39;", "'").Replace(markup),
		strings.NewReplacer("&#34;", `"`, "&#39;", "'").Replace(markup),
	}
}

func spellings(secret string) []string {
	secret = strings.TrimSpace(secret)
	if secret == "" {
		return nil
	}
	var inXML strings.Builder
	_ = xml.EscapeText(&inXML, []byte(secret)) // a Builder cannot fail
	all := []string{
		secret, inJSON(secret, true), inJSON(secret, false), inXML.String(),
		url.QueryEscape(secret), url.PathEscape(secret), url.User(secret).String(),
		inASCII(inJSON(secret, false)), strings.ReplaceAll(inJSON(secret, false), "/", `\/`),
	}
	for line := range strings.Lines(secret) {
		line = strings.TrimSpace(line)
		if len(line) >= minSecretLine {
			all = append(all, line)
		}
	}
	return append(all, inBase64(secret)...)
}

// inBase64 spells a secret for each of the three places in a group of bytes where it may start.
// It leaves out the first and last characters where they also depend on the bytes around the secret.
func inBase64(secret string) (all []string) {
	if len(secret) < minSecretLine {
		return nil // So few characters would match other text.
	}
	for before := range 3 {
		bytes := append(make([]byte, before), secret...)
		first, end := (8*before+5)/6, 8*len(bytes)/6
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
			all = append(all, encoding.EncodeToString(bytes)[first:end])
		}
	}
	return all
}

func inJSON(text string, escapeHTML bool) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(escapeHTML)
	_ = encoder.Encode(text) // a string always encodes
	return quoted.String()[1 : quoted.Len()-len("\"\n")]
}

// inASCII escapes all other characters, as Python and PHP do in JSON.
func inASCII(text string) string {
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit <= unicode.MaxASCII {
			escaped.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
