package proc

import (
	"encoding/json"
	"strconv"

	"claude-foundation/internal/host/observe"
)

// A Spec and a trace travel as JSON with each string quoted first, since JSON
// alone would alter a path, argument or secret that is not UTF-8.

func sendSpec(out *json.Encoder, s Spec) error {
	return out.Encode(s.withStrings(strconv.Quote))
}

func receiveSpec(in *json.Decoder) (Spec, error) {
	var s Spec
	err := in.Decode(&s)
	return s.withStrings(unquote), err
}

func sendResult(out *json.Encoder, r Result) error {
	convertPaths(r.Trace, strconv.Quote)
	return out.Encode(r)
}

func receiveResult(in *json.Decoder) (Result, error) {
	var r Result
	err := in.Decode(&r)
	convertPaths(r.Trace, unquote)
	return r, err
}

func unquote(quoted string) string {
	text, _ := strconv.Unquote(quoted) // The sender quoted it.
	return text
}

func convertPaths(t *observe.Trace, convert func(string) string) {
	if t == nil {
		return
	}
	for _, paths := range [][]string{t.Read, t.Asked, t.Named, t.Listed, t.Written, t.Dated, t.Strayed, t.Writers, t.Elsewhere, t.Left} {
		for i, path := range paths {
			paths[i] = convert(path)
		}
	}
	convertPaths(t.Outside, convert)
	units := t.Units
	if units != nil {
		t.Units = make(map[string]*observe.Trace, len(units))
	}
	for name, unit := range units {
		convertPaths(unit, convert)
		t.Units[convert(name)] = unit
	}
}

func (s Spec) withStrings(convert func(string) string) Spec {
	for _, text := range []*string{&s.Command.Shell, &s.Dir, &s.Stdout, &s.Log, &s.TraceRoot, &s.WorkTree, &s.Capture} {
		*text = convert(*text)
	}
	for _, list := range []*[]string{&s.Command.Argv, &s.Env, &s.Secrets} {
		converted := make([]string, len(*list))
		for i, text := range *list {
			converted[i] = convert(text)
		}
		*list = converted
	}
	return s
}
