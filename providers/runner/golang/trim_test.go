package golang

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTrim(t *testing.T) {
	const source = `package shop
import "strconv"
import "gopkg.in/yaml.v3"
import "shop/legacy"
func spelt() string { return strconv.Itoa(Old()) }
func TestHelper() { spelt() }
func TestDirect() { Old() }
func TestLocal() { Old := 1; _ = T{Old: Old}.Old }
func TestLegacy() { legacy.Run() }
func TestYAML() { yaml.Marshal(1) }
func TestMain(m *M) { start() }
`
	for output, wantChanged := range map[string]map[int]string{
		"./a_test.go:5:43: undefined: Old":                                  {2: `import _ "strconv"`, 5: "", 6: "", 7: ""},
		"a_test.go:4:8: package shop/legacy is not in std":                  {4: `import _ "testing"`, 9: ""},
		"./a_test.go:10:9: too many arguments":                              {10: ""},
		`./a_test.go:3:8: "gopkg.in/yaml.v3" imported as yaml and not used`: {3: `import _ "gopkg.in/yaml.v3"`},
		"./a_test.go:11:9: too many arguments":                              {11: "func TestMain(m *M) {  }"},
		"./shop.go:5:1: syntax error":                                       nil,
	} {
		got := Trim(map[string][]byte{"lib/a_test.go": []byte(source)}, Rejections(output, "lib"))
		if wantChanged == nil {
			assert.Empty(t, got, output)
			continue
		}
		want := strings.Split(source, "\n")
		for line, text := range wantChanged {
			want[line-1] = text
		}
		assert.Equal(t, strings.Join(want, "\n"), string(got["lib/a_test.go"]), output)
	}
}
