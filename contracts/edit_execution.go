package contracts

import "gopkg.in/yaml.v3"

// Wiring is what an execution.yaml can be given.
type Wiring struct {
	// Setup, unless it is zero, replaces the file's.
	Setup     Command
	Providers []*Provider
	Services  []*Service
}

// AddWiring edits an execution.yaml as [AddClaim] does an evidence.yaml. Entries
// of the same names are replaced.
func AddWiring(file []byte, w Wiring) ([]byte, error) {
	editor := editable[executionFile]{ExecutionFile, "version: 1", executionKeys()}
	return editor.edit(file, func(top *yaml.Node, _ executionFile) (*yaml.Node, error) {
		put := func(section, name string, value *yaml.Node) {
			top = with(top, section, with(valueAt(top, section), name, value))
		}
		if !w.Setup.IsZero() {
			top = with(top, "setup", command().write(w.Setup))
		}
		for _, p := range w.Providers {
			n, err := writtenProvider(p)
			if err != nil {
				return nil, err
			}
			put("providers", p.Name, n)
		}
		for _, s := range w.Services {
			put("services", s.Name, valueAt(servicesShape().write(map[string]*Service{s.Name: s}), s.Name))
		}
		return top, nil
	})
}
