package environment

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReadPins(t *testing.T) {
	type pins = map[string]string
	for _, c := range []struct {
		file, text string
		want       pins
	}{
		{".nvmrc", "# ours\r\nv22.1.0\r\n", pins{"node": "22.1.0"}},
		{".nvmrc", "lts/iron", pins{"node": "20"}},
		{".nvmrc", "lts/*", pins{}},
		{".node-version", "22.x", pins{"node": "22"}},
		{".python-version", "3.12\n3.11\n", pins{"python3": "3.12"}},
		{".ruby-version", "ruby-3.3.1", pins{"ruby": "3.3.1"}},
		{".tool-versions", "nodejs 22.1.0 20.0.0\njava temurin-21.0.2+13\njq latest\n", pins{"node": "22.1.0", "java": "21.0.2"}},
		{"mise.toml", "[tools]\nnode = '22'\npython = ['3.12', '3.11']\ngo = {version = '1.26'}", pins{"node": "22", "python3": "3.12", "go": "1.26"}},
		{"mise.toml", "[tools", pins{}},
		{"rust-toolchain.toml", "[toolchain]\nchannel = '1.80'", pins{"rustc": "1.80"}},
		{"rust-toolchain", "nightly-2024-01-01", pins{}},
		{"package.json", `{"volta": {"node": "22.1.0"}, "packageManager": "pnpm@9.1.0+sha1.0f"}`, pins{"node": "22.1.0", "pnpm": "9.1.0"}},
	} {
		got := readPins(func(name string) string { return map[string]string{c.file: c.text}[name] })
		assert.Equal(t, c.want, got, "%s: %s", c.file, c.text)
	}
}

func TestOnlyThePinnedToolIsExcused(t *testing.T) {
	type tools = map[string]string
	pins := map[string]map[string]string{"": {"node": "22"}, "old": {"node": "20"}}
	for name, c := range map[string]struct {
		was, now  tools
		unexcused []string
	}{
		"proven with the pin":       {tools{"node": "22.1.0"}, tools{"node": "18.0.0"}, nil},
		"proven with another":       {tools{"node": "18.0.0"}, tools{"node": "22.1.0"}, []string{"node"}},
		"a longer number":           {tools{"node": "220.0.0"}, tools{"node": "18.0.0"}, []string{"node"}},
		"what comes with it":        {tools{"node": "22.1.0", "npm": "10.7.0"}, tools{"node": "18.0.0", "npm": "8.6.0"}, nil},
		"a script that runs on it":  {tools{"node": "22.1.0", "x": "1.0 on node 22.1.0"}, tools{"node": "18.0.0", "x": "1.0 on node 18.0.0"}, nil},
		"an upgrade beside the pin": {tools{"node": "22.1.0", "npm": "10.7.0"}, tools{"node": "22.1.0", "npm": "11.0.0"}, []string{"npm"}},
		"an unrelated tool":         {tools{"node": "22.1.0", "jq": "1.7"}, tools{"node": "18.0.0", "jq": "1.6"}, []string{"jq"}},
		"a folder's own pin":        {tools{"node in old": "22.1.0"}, tools{"node in old": "18.0.0"}, []string{"node in old"}},
		"the project's own package": {
			tools{"node": "22.1.0", "jest": "29.0.0" + inProject}, tools{"node": "18.0.0", "jest": "30.0.0" + inProject}, []string{"jest"},
		},
	} {
		var unexcused []string
		for _, d := range Diff(Environment{Tools: c.was}, Environment{Tools: c.now, pins: pins}) {
			if !d.Pinned {
				unexcused = append(unexcused, d.Name)
			}
		}
		assert.Equal(t, c.unexcused, unexcused, name)
	}
}
