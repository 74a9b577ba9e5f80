package hook

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestInputReachesGate(t *testing.T) {
	const gate = `claude-foundation hook run pre-push -- "$@"`
	for script, want := range map[string]bool{
		gate:                                   true,
		shebang + gateLine:                     true,
		gate + "\nnpm test":                    true,
		"npx " + gate:                          true,
		"echo hello\n" + gate:                  true,
		"export PATH=$HOME/bin:$PATH\n" + gate: true,
		`. "$(dirname -- "$0")/_/husky.sh"` + "\n" + gate:                           true,
		"npm test </dev/null\n" + gate:                                              true,
		`refs=$(cat); echo "$refs" | git lfs pre-push "$@"; echo "$refs" | ` + gate: true,

		`git lfs pre-push "$@"` + "\n" + gate:           false,
		`git lfs pre-push "$@"` + "\n" + gateLine:       false,
		"npm test && " + gate:                           false,
		"refs=$(cat)\n" + gate:                          false,
		"cat | wc -l\n" + gate:                          false,
		". ./common.sh\n" + gate:                        false,
		"while read -r ref; do :; done\n" + gate:        false,
		"gate() { " + gate + "; }\nnpm test\ngate":      false,
		gate + " </dev/null":                            false,
		"echo | " + gate:                                false,
		`npm test; refs=$(cat); echo "$refs" | ` + gate: false,
		"# " + gate:        false,
		"if then\n" + gate: false,
	} {
		assert.Equal(t, want, inputReachesGate(script), script)
	}
}
