package mutant

import (
	"encoding/json"
	"os"
	"path/filepath"
)

// WriteJSON writes a file for another process of the run, and makes its folder.
func WriteJSON(file string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, encoded, 0o600)
}
