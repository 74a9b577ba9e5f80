package report

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// object is JSON of no known shape.
type object = map[string]any

// readPlain reads JSON of no known tool: a count, named numbers, and Change Loop's protocols.
func readPlain(r *Report, in source) error {
	text, err := io.ReadAll(&bounded{Reader: in, limit: MaxPlainJSON})
	if err != nil {
		return err
	}
	document, err := decode[any](bytes.NewReader(text))
	if err != nil {
		return err
	}
	r.addNumbers("", document)
	top, _ := document.(object)
	r.addCount(top)
	r.addDeclared(top)
	return nil
}

// addNumbers takes each number as a measure named by its path, and each
// {name, value, unit} as one with a unit.
func (r *Report) addNumbers(path string, value any) {
	if len(path) > maxMessage {
		return
	}
	within := func(key string) string { return strings.TrimPrefix(path+"."+key, ".") }
	switch value := value.(type) {
	case float64:
		r.Measures = append(r.Measures, Measure{Name: path, Value: value})
	case []any:
		for i, element := range value {
			if _, sample := element.(float64); sample {
				r.addNumbers(path, element)
			} else {
				r.addNumbers(within(strconv.Itoa(i)), element)
			}
		}
	case object:
		if n, is := value["value"].(float64); is {
			name := cmp.Or(word(value, "name"), path, "value")
			r.Measures = append(r.Measures, Measure{Name: name, Alias: within("value"), Value: n, Unit: word(value, "unit")})
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if _, taken := value[key].(float64); !taken || key != "value" {
				r.addNumbers(within(key), value[key])
			}
		}
	}
}

// word is the string under the first of the keys that has one.
func word(o object, keys ...string) string {
	for _, key := range keys {
		if text, is := o[key].(string); is {
			return text
		}
	}
	return ""
}
