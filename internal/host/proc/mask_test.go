package proc

import (
	"encoding/base64"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func masked(t require.TestingT, secrets []string, writes ...string) string {
	var out strings.Builder
	w := Mask(&out, secrets)
	for _, text := range writes {
		_, err := io.WriteString(w, text)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return out.String()
}

func TestMask(t *testing.T) {
	assert.Equal(t, "a *** b hun", masked(t, []string{"hunter2", ""}, "a hun", "ter2 b hun"))
	assert.Equal(t, "<***>", masked(t, []string{"abcd", "cdef"}, "<abcdef>"))
	assert.Equal(t, "*** *** *** ***", masked(t, []string{`p"&ss`}, `p\"\u0026ss p\"&ss p&#34;&amp;ss p%22%26ss`))
	assert.Equal(t, "*** *** ***", masked(t, []string{"ä /x"}, `\u00e4 /x ä \/x %C3%A4%20%2Fx`))
	assert.Equal(t, "{ key: ***", masked(t, []string{"{\r\nsecond-line\r\n}"}, "{ key: second-line"))
}

func TestMaskDoesNotDependOnHowTextIsSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secrets := rapid.SliceOfN(rapid.StringMatching(`[ab]{1,5}`), 1, 3).Draw(t, "secrets")
		writes := rapid.SliceOf(rapid.StringMatching(`[abc]{0,6}`)).Draw(t, "writes")
		got := masked(t, secrets, writes...)
		assert.Equal(t, masked(t, secrets, strings.Join(writes, "")), got)
		assert.Equal(t, strings.Count(strings.Join(writes, ""), "c"), strings.Count(got, "c"))
		for _, secret := range secrets {
			assert.NotContains(t, got, secret)
		}
	})
}

func TestMaskFindsASecretInBase64(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[!-~]{8,40}`).Draw(t, "secret")
		header := rapid.StringMatching(`[a-z]{0,9}:`).Draw(t, "user") + secret + rapid.StringMatching(`\n?`).Draw(t, "end")
		encoded := base64.StdEncoding.EncodeToString([]byte(header))
		left := strings.ReplaceAll(masked(t, []string{secret}, encoded), maskText, "")
		assert.Less(t, len(left), len(encoded)-len(secret))
	})
}
