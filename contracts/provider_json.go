package contracts

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// storedOrder is the order of a provider's keys in its JSON form. Stored reviews
// and waivers hold digests of that form, so the order must never change.
var storedOrder = []string{
	"adapter", "capability", "outputs", "claims", "command", "dir", "timeoutMs", "dependsOn", "resources", "services",
	"readiness", "runsOn", "inputs", "localInputs", "writes", "repository", "repositories", "tools", "env", "envFrom",
	"secrets", "maxAge", "report", "reportFormat", "artifacts", "archive", "observe", "minimum", "cases",
	"criticalCases", "failOn", "budgets", "threshold", "inputMode", "foregroundRequired", "foregroundAvailable",
	"project", "classification", "resultProtocol", "requiredMutants", "mutantKillers", "testFiles", "runs",
	"maxRegressionPercent", "contract", "ci", "version", "environment",
}

// MarshalJSON writes the keys in their stored order, and then any others by name.
func (p Provider) MarshalJSON() ([]byte, error) {
	type plain Provider
	encoded, err := json.Marshal(plain(p))
	if err != nil {
		return nil, err
	}
	var values map[string]json.RawMessage
	if err := json.Unmarshal(encoded, &values); err != nil {
		return nil, err
	}
	var members [][]byte
	for _, key := range slices.Concat(storedOrder, slices.Sorted(maps.Keys(values))) {
		if value, set := values[key]; set {
			members = append(members, slices.Concat([]byte(`"`+key+`":`), value))
			delete(values, key)
		}
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}
