package contracts

import (
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"gopkg.in/yaml.v3"
)

func isJSON(text string) bool {
	isObject := strings.HasPrefix(strings.TrimSpace(text), "{")
	return isObject && jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true))
}

// jsonParser builds YAML's nodes from valid JSON.
type jsonParser struct {
	tokens *jsontext.Decoder
	text   string
	// line and column are those of text[offset].
	offset, line, column int
}

func (p *jsonParser) value(depth int) (*yaml.Node, *syntaxError) {
	rest := strings.TrimLeft(p.text[p.tokens.InputOffset():], " \t\r\n,:")
	p.advance(len(p.text) - len(rest))
	if depth > MaxDepth {
		return nil, tooDeep(p.line)
	}
	token, _ := p.tokens.ReadToken() // the text is known to be valid
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line, Column: p.column}
	switch token.Kind() {
	case '{':
		n.Kind, n.Style = yaml.MappingNode, yaml.FlowStyle
	case '[':
		n.Kind, n.Style = yaml.SequenceNode, yaml.FlowStyle
	case '"':
		n.Tag, n.Style = "!!str", yaml.DoubleQuotedStyle
		n.Value = token.String()
		return n, nil
	case 'n':
		n.Tag = "!!null"
		fallthrough
	default:
		n.Value = token.String()
		return n, nil
	}
	for kind := p.tokens.PeekKind(); kind != '}' && kind != ']'; kind = p.tokens.PeekKind() {
		child, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, child)
	}
	_, _ = p.tokens.ReadToken()
	return n, nil
}

func (p *jsonParser) advance(to int) {
	passed := p.text[p.offset:to]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		p.line += strings.Count(passed, "\n")
		p.column = 1
		passed = passed[last+1:]
	}
	p.column += utf8.RuneCountInString(passed)
	p.offset = to
}
