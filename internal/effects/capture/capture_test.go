package capture

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"claude-foundation/contracts"
	"claude-foundation/internal/effects/cell"
)

func fixture() cell.Capture {
	return cell.Capture{
		Health: cell.Health{
			Schema: cell.HealthSchema, RunID: "run", Platform: "linux", KernelLayer: cell.LayerComplete, Correlation: cell.FullyCorrelated,
			PolicyLayer: "absent", SDKLayer: "absent", NetworkCoverage: cell.ConnectOnly, EndpointScope: "peer_set", Notes: []string{},
		},
		Surface: cell.Surface{
			Schema: cell.SurfaceSchema, RunID: "run", Paths: []string{"/caf\xe9"}, Endpoints: []string{"127.0.0.1:80"}, Programs: []string{"/bin/dash"},
			Tools: []string{}, PolicyDecisions: []string{},
		},
		Descriptors: map[contracts.Dimension]cell.Descriptor{contracts.Network: {
			Schema: cell.DescriptorSchema, Dimension: contracts.Network, Completeness: cell.Full, Observes: []string{"peers"}, BlindSpots: []string{},
		}},
		Events: []cell.Event{
			{Dimension: contracts.Filesystem, Value: "/caf\xe9", Access: contracts.Write, Failed: true},
			{Dimension: contracts.Network, Value: "127.0.0.1:80"},
			{Dimension: contracts.Process, Value: "/bin/dash", Aliases: []string{"/bin/sh"}},
		},
	}
}

func fixtureMembers(t testing.TB) members {
	files, err := encode(fixture(), Run{Command: []string{"sh"}})
	require.NoError(t, err)
	return files
}

func packed(t testing.TB, files members) []byte {
	var archive bytes.Buffer
	require.NoError(t, files.pack(&archive))
	return archive.Bytes()
}

func saved(t testing.TB, content []byte) string {
	path := filepath.Join(t.TempDir(), "archive")
	require.NoError(t, os.WriteFile(path, content, 0o644))
	return path
}

func unpacked(t *testing.T, files members) string {
	folder := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(folder, "layers"), 0o755))
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), content, 0o644))
	}
	return folder
}

func example(t testing.TB) string {
	files := fixtureMembers(t)
	return fmt.Sprintf("{\r\n\"observation_health\":%s,\r\n\"capability_surface\":%s}", files[cell.HealthMember], files[cell.SurfaceMember])
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	var archive bytes.Buffer
	require.NoError(t, Write(&archive, fixture(), Run{}))
	files := fixtureMembers(t)
	files[".DS_Store"] = nil
	for _, path := range []string{saved(t, archive.Bytes()), unpacked(t, files)} {
		own, err := ReadOwn(path)
		require.NoError(t, err)
		assert.Equal(t, fixture(), own)

		foreign, err := Read(path)
		require.NoError(t, err)
		assert.Equal(t, cell.BuiltIn(own.Health), foreign.Descriptors)
	}
}

func TestDamageIsRefusedWithTheMemberNamed(t *testing.T) {
	damage := map[string]func(members){
		`"layers/kernel.ndjson": does not match`: func(m members) { m[kernelMember][3] ^= 1 },
		`"events.ndjson": missing`:               func(m members) { delete(m, "events.ndjson") },
		`"extra.json": not listed`:               func(m members) { m["extra.json"] = nil },
		`"manifest.json"`:                        func(m members) { m[manifestMember] = []byte("{") },
		`"observation-health.json": run_id`: func(m members) {
			m[manifestMember] = bytes.Replace(m[manifestMember], []byte(`"run"`), []byte(`"other"`), 1)
		},
	}
	for message, harm := range damage {
		files := fixtureMembers(t)
		harm(files)
		for _, path := range []string{saved(t, packed(t, files)), unpacked(t, files)} {
			_, err := Read(path)
			require.ErrorContains(t, err, message)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	archive := packed(t, fixtureMembers(t))
	for size := range archive {
		_, err := readTarball(bytes.NewReader(archive[:size]))
		require.Error(t, err, "%d of %d bytes", size, len(archive))
	}
}

func TestOddTarballsAreRefused(t *testing.T) {
	var many []tar.Header
	for i := range maxEntries + 1 {
		many = append(many, tar.Header{Name: fmt.Sprint(i)})
	}
	for message, headers := range map[string][]tar.Header{
		`"a": appears twice`:      {{Name: "a"}, {Name: "./a"}},
		`"a": not a regular file`: {{Name: "a", Typeflag: tar.TypeSymlink, Linkname: "b"}},
		`"../a": not a regular`:   {{Name: "../a"}},
		`"a": over the limit`:     {{Name: "a", Size: maxBytes + 1}},
		`"256": over the limit`:   many,
	} {
		var archive bytes.Buffer
		zipped := gzip.NewWriter(&archive)
		entries := tar.NewWriter(zipped)
		for _, header := range headers {
			require.NoError(t, entries.WriteHeader(&header))
		}
		require.NoError(t, zipped.Close())
		_, err := Read(saved(t, archive.Bytes()))
		require.ErrorContains(t, err, message)
	}
}

func TestTheExampleFormAsPeopleSaveIt(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(example(t))
	require.NoError(t, err)
	for _, text := range []string{example(t), "\ufeff" + example(t), wide} {
		c, err := Read(saved(t, []byte(text)))
		require.NoError(t, err)
		assert.Equal(t, fixture().Surface, c.Surface)
	}
	_, err = ReadOwn(saved(t, []byte(example(t))))
	require.ErrorContains(t, err, descriptorsMember)
}

func TestRecordsAreParsedStrictly(t *testing.T) {
	for _, row := range [][3]string{
		{`"ringbuf_drops":0,`, ``, "ringbuf_drops is missing"},
		{`"ringbuf_drops":0`, `"ringbuf_drops":null`, "ringbuf_drops is missing"},
		{`"ringbuf_drops":0`, `"ringbuf_drops":-1`, "ringbuf_drops"},
		{`"ringbuf_drops":0`, `"ringbuf_drops":"0"`, "ringbuf_drops"},
		{`"ringbuf_drops":0`, `"ringbuf_drops":3,"ringbuf_drops":0`, "duplicate"},
		{`"complete"`, `"fine"`, `kernel_layer is "fine"`},
		{`"connect_only"`, `"full"`, `network_protocol_coverage is "full"`},
		{`["127.0.0.1:80"]`, `null`, "network_endpoints is missing"},
		{`"run_id":"run"`, `"run_id":"other"`, "run_id"},
		{`capability_surface.v0`, `capability_surface.v9`, "schema"},
		{`"observation_health":`, `"health":`, "observation_health is missing"},
	} {
		_, err := Read(saved(t, []byte(strings.Replace(example(t), row[0], row[1], 1))))
		require.ErrorContains(t, err, row[2])
	}
}

func TestUndeclaredNetworkCoverageGetsNoDescriptor(t *testing.T) {
	c, err := Read(saved(t, []byte(strings.Replace(example(t), `"network_protocol_coverage":"connect_only",`, "", 1))))
	require.NoError(t, err)
	assert.NotContains(t, c.Descriptors, contracts.Network)
}

func FuzzRead(f *testing.F) {
	f.Add(packed(f, fixtureMembers(f)))
	f.Add([]byte(example(f)))
	f.Fuzz(func(t *testing.T, content []byte) {
		c, _ := Read(saved(t, content))
		_, rows := cell.Table(c)
		for _, row := range rows {
			assert.False(t, row.Kind == contracts.BoundedNegative && row.Allowed, "no archive earns a negative by its own word")
		}
	})
}
