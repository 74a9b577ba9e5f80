package proc

import (
	"encoding/json"
	"strconv"
)

// A Spec travels as JSON with each string quoted first, since JSON alone would
// alter a path, argument or secret that is not UTF-8.

func sendSpec(out *json.Encoder, s Spec) error {
	return out.Encode(s.withStrings(strconv.Quote))
}

func receiveSpec(in *json.Decoder) (Spec, error) {
	var s Spec
	err := in.Decode(&s)
	return s.withStrings(func(quoted string) string {
		text, _ := strconv.Unquote(quoted) // sendSpec quoted it
		return text
	}), err
}

func (s Spec) withStrings(convert func(string) string) Spec {
	for _, text := range []*string{&s.Command.Shell, &s.Dir, &s.Stdout, &s.Log, &s.TraceRoot, &s.WorkTree, &s.Capture} {
		*text = convert(*text)
	}
	for _, list := range []*[]string{&s.Command.Argv, &s.Wrap, &s.Env, &s.Secrets} {
		converted := make([]string, len(*list))
		for i, text := range *list {
			converted[i] = convert(text)
		}
		*list = converted
	}
	return s
}
