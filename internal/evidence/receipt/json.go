package receipt

import (
	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// storedForm is how all that is signed or digested is written and read. Digests
// in stored records rest on every byte of it, so it can never change.
var storedForm = json.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

// Encode is the JSON form of one of this program's own plain types.
func Encode(value any) JSON {
	encoded, err := json.Marshal(value, storedForm)
	if err != nil {
		panic(err)
	}
	return encoded
}

// Decode reads what [Encode] wrote.
func Decode(encoded []byte, value any) error { return json.Unmarshal(encoded, value, storedForm) }

// JSON is an encoded value.
type JSON = jsonv1.RawMessage
