package cell

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"claude-foundation/contracts"
)

const root = "/home/[author]"

func wrote(path string, aliases ...string) Event {
	return Event{Dimension: contracts.Filesystem, Value: path, Access: contracts.Write, Aliases: aliases}
}

func TestPatterns(t *testing.T) {
	const files, network, process = contracts.Filesystem, contracts.Network, contracts.Process
	for _, row := range []struct {
		dimension      contracts.Dimension
		pattern, value string
		want           answer
	}{
		{files, "tmp/**", root + "/tmp/a/b", yes},
		{files, "tmp/**", root + "/tmp", yes},
		{files, "tmp/**", "/tmp/a", no},
		{files, "tmp/**", root + "/tmp/../src/a", no},
		{files, "tmp/**", "tmp/a", yes},
		{files, "tmp", root + "/tmp/a", yes},
		{files, "tmp", root + "/tmp2", no},
		{files, "./tmp/", root + "/tmp/a", yes},
		{files, "tmp/*", root + "/tmp/a/b", no},
		{files, "../cache/**", "/home/cache/a", yes},
		{files, "**", "/etc/passwd", no},
		{files, "**/*.pem", "/etc/a.pem", yes},
		{files, "./**/*.pem", "/etc/a.pem", no},
		{files, "/", "/etc/passwd", yes},
		{process, "curl", "/usr/bin/curl", yes},
		{process, "curl", "/opt/curl/bin/tool", no},
		{process, "**/migrate", "/opt/migrate", yes},
		{process, "bin/migrate", "/bin/migrate", no},
		{network, "loopback", "127.0.0.53:53", yes},
		{network, "loopback", "[::1]:80", yes},
		{network, "loopback", "[::ffff:127.0.0.1]:80", yes},
		{network, "loopback", "listen:127.0.0.1:0", yes},
		{network, "loopback", "listen:0.0.0.0:80", no},
		{network, "loopback", "unix:/run/db", no},
		{network, "loopback", "127.example.com:80", no},
		{network, "localhost:5432", "127.0.0.1:5432", yes},
		{network, "localhost:5432", "127.0.0.1:5433", no},
		{network, "unix", "unix:@bus", yes},
		{network, "unix", "127.0.0.1:80", no},
		{network, "unix:/run/**", "unix:/run/db", yes},
		{network, "unix:@bus", "unix:@bus", yes},
		{network, "192.0.2.0/24", "192.0.2.7:443", yes},
		{network, "192.0.2.0/24:80", "192.0.2.7:443", no},
		{network, "192.0.2.*", "192.0.2.7:443", yes},
		{network, "2001:db8::/32", "[2001:db8::1]:443", yes},
		{network, "2001:DB8::1", "[2001:db8::1]:443", yes},
		{network, "[2001:db8::1]:443", "[2001:db8::1]:443", yes},
		{network, "*:443", "[2001:db8::1]:443", yes},
		{network, "*.Example.com", "api.example.com:443", yes},
		{network, "example.com", "192.0.2.7:443", maybe},
		{network, "example.com:80", "192.0.2.7:443", no},
		{network, "192.0.2.0/24", "example.com:443", maybe},
	} {
		compiled, err := compile(row.dimension, []string{row.pattern}, root)
		require.NoError(t, err)
		assert.Equal(t, row.want, compiled.match(row.value), "%s against %s", row.pattern, row.value)
	}
}

func TestABadPatternNeverPasses(t *testing.T) {
	for dimension, texts := range map[contracts.Dimension][]string{
		contracts.Filesystem: {"", "a[", "~/.ssh/**", "$HOME/x", "!tmp"},
		contracts.Process:    {"", "!curl"},
		contracts.Network:    {"", "https://example.com", "10.0.0.0/33", "host:http", "unix:"},
	} {
		for _, text := range texts {
			j := JudgeEffect(complete(Clean), contracts.Effect{Dimension: dimension, Kind: contracts.BoundedNegative, Match: []string{text}}, root)
			assert.Equal(t, Undecided, j.Outcome, text)
			assert.Contains(t, j.Reason, "pattern")
		}
	}
}

func TestJudgeEffect(t *testing.T) {
	assay := func(s Surface) Capture {
		return Capture{Health: health(Clean), Descriptors: BuiltIn(health(Clean)), Surface: s}
	}
	peer := Surface{Endpoints: []string{"192.0.2.7:443"}}
	offline := contracts.Effect{Dimension: contracts.Network, Kind: contracts.BoundedNegative}
	notExample := contracts.Effect{Dimension: contracts.Network, Kind: contracts.BoundedNegative, Match: []string{"example.com"}}
	inTmp := contracts.Effect{Dimension: contracts.Filesystem, Kind: contracts.Exhaustive, Access: contracts.Write, Within: []string{"tmp/**"}}
	both := contracts.Effect{Dimension: contracts.Filesystem, Kind: contracts.Positive, Access: contracts.Write, Match: []string{"a", "b"}}
	refused := wrote(root + "/b")
	refused.Failed = true

	for name, row := range map[string]struct {
		capture  Capture
		effect   contracts.Effect
		outcome  Outcome
		strength contracts.Strength // empty when blocked
		reason   string
	}{
		"an earned negative":          {complete(Clean), offline, Upheld, contracts.Strong, "coverage is full"},
		"silence with blind spots":    {assay(Surface{}), offline, Undecided, "", "coverage gate: completeness is connect_only"},
		"silence with lost events":    {complete(Clipped), offline, Undecided, "", "health gate: the capture is clipped"},
		"no capture":                  {Capture{}, offline, Undecided, "", "health gate"},
		"a violation despite a block": {assay(peer), offline, Violated, "", "192.0.2.7:443"},
		"a name against an address":   {complete(Clean, Event{Dimension: contracts.Network, Value: peer.Endpoints[0]}), notExample, Undecided, contracts.Absent, "host name"},
		"a set with blind spots":      {complete(Clipped, wrote(root+"/tmp/a")), inTmp, Upheld, contracts.Weak, "clipped"},
		"an empty set, in doubt":      {assay(Surface{}), inTmp, Undecided, contracts.Absent, "proves nothing"},
		"an unknown access outside":   {assay(Surface{Paths: []string{"/etc/hosts"}}), inTmp, Undecided, contracts.Absent, "read or written"},
		"an unknown access inside":    {assay(Surface{Paths: []string{root + "/tmp/a"}}), inTmp, Upheld, contracts.Weak, "open_syscall_only"},
		"a link out of the set":       {complete(Clean, wrote("/etc/hosts", root+"/tmp/link")), inTmp, Violated, contracts.Absent, "wrote /etc/hosts"},
		"a name with an escape":       {complete(Clean, wrote("/\x1b[2J")), inTmp, Violated, contracts.Absent, `"/\x1b[2J"`},
		"every positive seen":         {complete(Clean, wrote(root+"/a"), wrote(root+"/b")), both, Upheld, contracts.Strong, "wrote"},
		"a positive, clipped":         {complete(Clipped, wrote(root+"/a"), wrote(root+"/b")), both, Upheld, contracts.Partial, "clipped"},
		"a positive only tried":       {complete(Clean, wrote(root+"/a"), refused), both, Undecided, contracts.Absent, "never observed"},
		"a positive, access unknown":  {assay(Surface{Paths: []string{root + "/a", root + "/b"}}), both, Undecided, contracts.Absent, "cannot tell"},
		"no kind":                     {complete(Clean), contracts.Effect{Dimension: contracts.Network}, Undecided, "", "not a kind"},
	} {
		t.Run(name, func(t *testing.T) {
			j := JudgeEffect(row.capture, row.effect, root)
			assert.Equal(t, row.outcome, j.Outcome)
			assert.Contains(t, j.Reason, row.reason)
			require.Equal(t, row.strength == "", j.Cell == nil)
			require.Equal(t, row.strength == "", j.Blocked != nil)
			if j.Cell != nil {
				assert.Equal(t, row.strength, j.Cell.Strength)
			}
		})
	}
}

func FuzzEndpointPattern(f *testing.F) {
	f.Add("[::1]:80", "listen:[::1]:80")
	f.Add("10.0.0.0/8:*", "unix:@a")
	f.Fuzz(func(t *testing.T, text, endpoint string) {
		seen := Event{Dimension: contracts.Network, Value: endpoint}
		effect := contracts.Effect{Dimension: contracts.Network, Kind: contracts.BoundedNegative, Match: []string{text}}
		forbidden := JudgeEffect(complete(Clean, seen), effect, root)
		effect.Match, effect.Except = nil, effect.Match
		excepted := JudgeEffect(complete(Clean, seen), effect, root)
		assert.Equal(t, forbidden.Outcome == Violated, excepted.Outcome == Upheld)
	})
}
