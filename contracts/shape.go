package contracts

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// shape is one kind of value: how it is read, written back and described.
type shape[V any] struct {
	form
	read func(*reader, *yaml.Node) V
	// write gives nil for a value that is left out.
	write func(V) *yaml.Node
}

// form describes a shape to the JSON Schemas and the key reference.
type form struct {
	label string
	// json is the JSON type, unless anyOf lists alternatives.
	json  string
	anyOf []form
	words []string
	// bounds is the least and the most that an integer may be.
	bounds [2]int
	// item is what a list or a map holds, and names what a map's keys may be.
	item, names *form
	// keys is set for a map with fixed keys.
	keys func() section
}

const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// verbatim is any scalar, exactly as written: [sleep, 1] holds two strings.
func verbatim() shape[string] {
	return shape[string]{
		form: form{label: "text", json: "scalar"},
		read: func(r *reader, n *yaml.Node) string {
			if !r.expect(n, yaml.ScalarNode, "text") {
				return ""
			}
			return n.Value
		},
		write: func(s string) *yaml.Node {
			if s == "" {
				return nil
			}
			return stringNode(s)
		},
	}
}

// mistake is why a text is not a value of some shape, and how to mend it.
type mistake struct{ wanted, next string }

// parsed is a scalar that convert makes a value of, once trimmed.
func parsed[V any](f form, convert func(string) (V, *mistake), write func(V) *yaml.Node) shape[V] {
	return shape[V]{form: f, write: write, read: func(r *reader, n *yaml.Node) (value V) {
		if !r.expect(n, yaml.ScalarNode, f.label) {
			return value
		}
		text := strings.TrimSpace(n.Value)
		if text == "" {
			r.mustBe(n, f.label, "give it a value")
			return value
		}
		value, wrong := convert(text)
		if wrong != nil {
			r.mustBe(n, wrong.wanted, r.suggest(text, f.words, wrong.next))
		}
		return value
	}}
}

// checked is text that clean accepts, in the spelling that clean gives it.
func checked[S ~string](f form, clean func(string) (string, *mistake)) shape[S] {
	write := verbatim().write
	return parsed(f, func(text string) (S, *mistake) {
		text, wrong := clean(text)
		return S(text), wrong
	}, func(s S) *yaml.Node { return write(string(s)) })
}

// text is any text that is not blank.
func text[S ~string]() shape[S] {
	return checked[S](verbatim().form, func(text string) (string, *mistake) { return text, nil })
}

// oneOf is a word from a list, in any letter case.
func oneOf[S ~string](words ...S) shape[S] { return spelt(nil, words...) }

// spelt is oneOf, with other spellings of some of the words.
func spelt[S ~string](spellings map[string]S, words ...S) shape[S] {
	known := make([]string, len(words))
	for i, word := range words {
		known[i] = string(word)
	}
	choice := "one of " + strings.Join(known, ", ")
	f := form{label: choice, json: "string", words: slices.Concat(known, slices.Sorted(maps.Keys(spellings)))}
	return checked[S](f, func(text string) (string, *mistake) {
		text = strings.ToLower(text)
		if word, found := spellings[text]; found {
			return string(word), nil
		}
		if !slices.Contains(known, text) {
			return "", &mistake{"a known word", "use " + choice}
		}
		return text, nil
	})
}

func integer(least, most int) shape[int] {
	f := form{label: "a whole number", json: "integer", bounds: [2]int{least, most}}
	return parsed(f, func(text string) (int, *mistake) {
		value, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
		var next string
		switch {
		case errors.Is(err, strconv.ErrSyntax):
			next = "write one in digits alone, with no separator or unit"
		case value < least:
			next = fmt.Sprintf("raise it to %d or more", least)
		case value > most || err != nil:
			next = fmt.Sprintf("lower it to %d or less", most)
		default:
			return value, nil
		}
		return 0, &mistake{fmt.Sprintf("a whole number from %d to %d", least, most), next}
	}, func(value int) *yaml.Node {
		if value == 0 {
			return nil
		}
		return literalNode(strconv.Itoa(value))
	})
}

func atLeast(least int) shape[int] { return integer(least, math.MaxInt32) }

func number() shape[float64] {
	return parsed(form{label: "a number", json: "number"}, parseNumber, func(value float64) *yaml.Node {
		return literalNode(formatNumber(value))
	})
}

func parseNumber(text string) (float64, *mistake) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, &mistake{"a number", `write one such as 80 or 0.5, with "." as the decimal point`}
	}
	return value, nil
}

func formatNumber(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func boolean() shape[bool] {
	return parsed(form{label: "true or false", json: "boolean"}, func(text string) (bool, *mistake) {
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			return true, nil
		case "false", "no", "off":
			return false, nil
		}
		return false, &mistake{"true or false", "write one of the two"}
	}, func(value bool) *yaml.Node {
		if !value {
			return nil
		}
		return literalNode("true")
	})
}

// optionalBoolean is for a key whose default is true, so false is written too.
func optionalBoolean() shape[*bool] {
	plain := boolean()
	plain.write = func(value bool) *yaml.Node { return literalNode(strconv.FormatBool(value)) }
	return optional(plain)
}
