package golang_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"claude-foundation/providers/runner/golang"
)

func TestTheRealGoGetsJSONAndNoCache(t *testing.T) {
	for _, row := range []struct{ goflags, args, want string }{
		{"", "test ./...", "test -count=1 -json ./..."},
		{"", "test -v -count 3 .", "test -json -count 3 ."},
		{"-count=2", "test -json -v", "test -json -v"},
		{"-json", "test", "test -count=1"},
		{"-json", "test -json=false", "test -count=1 -json"},
		{"", "-C api test .", "-C api test -count=1 -json ."},
		{"", "test -C=api .", "test -C=api -count=1 -json ."},
		{"", "test . -args -count=2 -v", "test -count=1 -json . -args -count=2 -v"},
		{"", "test -v . -args -v", "test -count=1 -json . -args -v"},
		{"", "test -run -c .", "test -count=1 -json -run -c ."},
		{"", "test -c .", "test -count=1 -c ."},
		{"", "test -bench . -v", "test -count=1 -bench . -v"},
		{"", "test -list .", "test -count=1 -list ."},
	} {
		test := golang.ParseTest(strings.Fields(row.args), row.goflags)
		assert.Equal(t, row.want, strings.Join(test.Args(), " "), row.args)
	}
}

func TestARerunIsBuiltAsTheCallWas(t *testing.T) {
	test := golang.ParseTest(strings.Fields("test -race -v -run X -tags slow ./... -golden dir"), "")
	assert.Equal(t, []string{"./..."}, test.Packages)
	want := `go test -race -tags slow -run '^TestSum$/^1\+1$' shelf -golden dir`
	assert.Equal(t, want, test.Rerun("shelf", []string{"TestSum", "1+1"}))
}
