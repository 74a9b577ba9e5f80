package share

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"claude-foundation/internal/dev/gittest"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/repo/git"
)

var today = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// result is a run of an execution. Sharing never looks at the signature.
func result(execution string, at time.Time) file {
	part := receipt.KeyPart(receipt.Sum("test", execution))
	return sealed(&receipt.Run{Key: receipt.RunKey{Execution: part, Footprint: part, State: part}, Passed: true, StartedAt: at})
}

func sealed(r *receipt.Run) file {
	statement := receipt.Statement{Run: r}
	payload := base64.StdEncoding.EncodeToString(statement.Payload())
	data := fmt.Appendf(nil, `{"payloadType":%q,"payload":%q,"signatures":[{"sig":""}]}`, receipt.PayloadType, payload)
	return file{entry{path: store.FileName(r.Key.Key(), receipt.IDOf(data))}, data, &statement}
}

func clone(t testing.TB, server *gittest.Repo, results ...file) Remote {
	repo := gittest.New(t).Open()
	r := Remote{Repo: repo, Store: store.At(repo.Home()), Name: server.Dir}
	for _, f := range results {
		_, err := r.Store.Put(f.key(), f.data, true)
		require.NoError(t, err)
	}
	return r
}

func push(t testing.TB, r Remote, o Offer) Transfer {
	done, err := r.Push(t.Context(), o)
	require.NoError(t, err)
	return done
}

func fetch(t testing.TB, r Remote) Transfer {
	done, err := r.Fetch(t.Context())
	require.NoError(t, err)
	return done
}

func commitOf(t testing.TB, server *gittest.Repo, parent string, files ...file) string {
	commit, err := draft{parent: parent, added: files}.commit(server.Open(), today)
	require.NoError(t, err)
	return commit
}

func treeOf(t testing.TB, server *gittest.Repo, listing string) string {
	cmd := server.Open().Command("mktree")
	cmd.Stdin = strings.NewReader(listing)
	out, err := git.Output(cmd)
	require.NoError(t, err)
	return strings.TrimSpace(string(out))
}

func TestRacingPushesLoseNothing(t *testing.T) {
	t.Parallel()
	server := gittest.New(t, "--bare")
	var racers errgroup.Group
	for n := range 4 {
		r := clone(t, server, result("shared", today.Add(time.Duration(n))), result(strconv.Itoa(n), today))
		racers.Go(func() error {
			_, err := r.Push(t.Context(), Offer{Now: today})
			return err
		})
	}
	require.NoError(t, racers.Wait())
	assert.Equal(t, 8, fetch(t, clone(t, server)).Received)
}

func TestContentsAgeOutWholeAndHistoryStartsAnew(t *testing.T) {
	t.Parallel()
	server, later := gittest.New(t, "--bare"), today.Add(Retention+day)
	old, early, late, used := result("old", today), result("mixed", today), result("mixed", later), result("used", today)
	r := clone(t, server, old, early, used)
	push(t, r, Offer{Now: today})
	push(t, clone(t, server, result("old", today.Add(time.Hour))), Offer{Now: today})
	assert.Equal(t, "2", server.Git("rev-list", "--count", Ref))

	done := push(t, clone(t, server, late), Offer{Now: later, InUse: []receipt.Key{used.key()}})
	assert.Equal(t, "1", server.Git("rev-list", "--count", Ref))
	assert.ElementsMatch(t, []string{early.path, late.path, used.path}, strings.Fields(server.Git("ls-tree", "-r", "--name-only", Ref)))
	assert.Equal(t, 2, done.Expired)
	assert.Zero(t, push(t, r, Offer{Now: later}).Sent, "what has expired is not sent back")
}

func TestJunkIsIgnoredAndRemoved(t *testing.T) {
	t.Parallel()
	server := gittest.New(t, "--bare")
	good, edited, moved := result("good", today), result("edited", today), result("moved", today)
	whole := edited
	edited.data = []byte("edited")
	moved.path = store.FileName(good.key(), receipt.IDOf(moved.data))
	large := make([]byte, maxFileSize+1)
	server.Git("update-ref", Ref, commitOf(t, server, "", good, edited, moved,
		file{entry: entry{path: "README"}},
		file{entry: entry{path: artifactName(good.key(), receipt.Digest(receipt.IDOf(large)))}, data: large}))

	r := clone(t, server)
	assert.Equal(t, Transfer{Remote: r.Name, Shared: true, Received: 1, Junk: 4}, fetch(t, r))
	assert.Equal(t, 4, fetch(t, r).Junk)
	push(t, clone(t, server, whole), Offer{Now: today})
	assert.Equal(t, Transfer{Remote: r.Name, Shared: true, Received: 1}, fetch(t, r))

	server.Git("update-ref", Ref, server.Git("hash-object", "-w", "--stdin"))
	assert.Equal(t, 2, push(t, r, Offer{Now: today}).Sent, "a ref that names no commit is replaced")
	server.Git("update-ref", "-d", Ref)
	assert.Equal(t, 2, push(t, r, Offer{Now: today}).Sent, "a deleted ref is filled again")
}

func TestListingIsBounded(t *testing.T) {
	t.Parallel()
	var d difference
	require.Error(t, d.parse(strings.NewReader(":000000 100644 0 1 A\x00"+strings.Repeat("a/", 5000)+"\x00"), 10))
	require.ErrorContains(t, d.parse(strings.NewReader(strings.Repeat(":000000 000000 0 1 A\x00a\x00", 11)), 10), "more than")
}

func TestObjection(t *testing.T) {
	t.Parallel()
	server := gittest.New(t, "--bare")
	first, second, other := result("unit", today), result("unit", today.Add(time.Hour)), result("lint", today.Add(Retention))
	held := commitOf(t, server, "", first, second, other, file{entry: entry{path: "junk"}})
	server.Git("update-ref", Ref, held)
	twice := treeOf(t, server, server.Git("ls-tree", held)+"\n"+server.Git("ls-tree", commitOf(t, server, "", first))+"\n")
	later := today.Add(Retention)
	for name, c := range map[string]struct {
		to   string
		now  time.Time
		want string
	}{
		"adds a receipt":           {commitOf(t, server, held, result("new", today)), today, "^$"},
		"drops junk":               {commitOf(t, server, "", first, second, other), today, "^$"},
		"drops an expired content": {commitOf(t, server, "", other), later, "^$"},
		"drops a live content":     {commitOf(t, server, "", other), today, "days old"},
		"drops half a content":     {commitOf(t, server, "", first, other), later, "keeps others"},
		"overwrites a receipt":     {commitOf(t, server, held, file{entry: second.entry}), today, "not whole"},
		"hides a folder":           {server.Git("commit-tree", "-m", "Hide", twice), today, "twice"},
		"deletes the ref":          {strings.Repeat("0", 40), today, "must stay"},
	} {
		objection, err := Objection(server.Open(), c.to, c.now)
		require.NoError(t, err, name)
		assert.Regexp(t, c.want, objection, name)
	}
}

// BenchmarkLargeRef reports what one new receipt costs, beside a first fetch of 50,000.
func BenchmarkLargeRef(b *testing.B) {
	server := gittest.New(b, "--bare")
	files := make([]file, 50_000)
	for n := range files {
		files[n] = result(strconv.Itoa(n), today)
	}
	server.Git("update-ref", Ref, commitOf(b, server, "", files...))
	r := clone(b, server)
	timed := func(unit string, do func()) {
		start := time.Now()
		do()
		b.ReportMetric(time.Since(start).Seconds(), unit)
	}
	timed("s/first-fetch", func() { fetch(b, r) })
	server.Git("update-ref", Ref, commitOf(b, server, server.Git("rev-parse", Ref), result("theirs", today)))
	timed("s/next-fetch", func() { require.Equal(b, 1, fetch(b, r).Received) })
	mine := result("mine", today)
	_, err := r.Store.Put(mine.key(), mine.data, true)
	require.NoError(b, err)
	timed("s/push", func() { require.Equal(b, 1, push(b, r, Offer{Now: today}).Sent) })
}

func TestFetchCutShortLeavesNoPassWithoutItsFailure(t *testing.T) {
	t.Parallel()
	server := gittest.New(t, "--bare")
	failed := result("unit", today).record.Run
	failed.Passed = false
	failure := sealed(failed)
	files := []file{failure}
	for n := range 8 {
		// A pass with another footprint may count for the same files.
		pass := *failed
		pass.Passed, pass.Key.Footprint = true, receipt.KeyPart(receipt.Sum("footprint", n))
		files = append(files, sealed(&pass))
	}
	server.Git("update-ref", Ref, commitOf(t, server, "", files...))

	// A folder in the failure's place stops the fetch just there.
	r := clone(t, server)
	require.NoError(t, os.MkdirAll(filepath.Join(r.Repo.Home(), "receipts", failure.path), 0o700))
	_, err := r.Fetch(t.Context())
	require.Error(t, err)
	keys, err := r.Store.Records().Keys()
	require.NoError(t, err)
	assert.Equal(t, []receipt.Key{failure.key()}, keys)
}

func TestAPassTravelsOnlyWithItsParts(t *testing.T) {
	t.Parallel()
	server := gittest.New(t, "--bare")
	run := result("unit", today).record.Run
	var part []byte
	run.Seen, part = receipt.NewPart(receipt.Encode(strings.Repeat("a test ", 10_000)))
	r := clone(t, server, sealed(run))
	assert.Zero(t, push(t, r, Offer{Now: today}).Sent)

	require.NoError(t, r.Store.PutPart(run.Key.Key(), part))
	assert.Equal(t, 1, push(t, r, Offer{Now: today}).Sent)
	other := clone(t, server)
	assert.Equal(t, 1, fetch(t, other).Received)
	_, err := other.Store.Records().Part(run, run.Seen)
	assert.NoError(t, err)
}

// failureAfter is a run that stopped earlier than a pass, and so has another footprint.
func failureAfter(pass file, seen receipt.Part) file {
	failure := *pass.record.Run
	failure.Key.Footprint = receipt.KeyPart(receipt.Sum("test", "shorter"))
	failure.Passed = false
	failure.Clears = []receipt.ID{receipt.IDOf(pass.data)}
	failure.Seen = seen
	return sealed(&failure)
}

func TestAFailureStaysSharedWhileThePassBeforeItDoes(t *testing.T) {
	t.Parallel()
	server, later := gittest.New(t, "--bare"), today.Add(Retention+day)
	pass := result("used", today)
	failure := failureAfter(pass, receipt.Part{})
	offer := Offer{Now: later, InUse: []receipt.Key{pass.key()}}
	assert.Equal(t, 2, push(t, clone(t, server, pass, failure), offer).Sent)

	offer.Now = later.Add(maxChainAge + day)
	assert.Zero(t, push(t, clone(t, server), offer).Expired)
	assert.Equal(t, 2, push(t, clone(t, server), Offer{Now: offer.Now.Add(maxChainAge + day)}).Expired)
}

func TestAFailureTravelsWithoutAPartThatIsTooLarge(t *testing.T) {
	t.Parallel()
	large := make([]byte, maxFileSize+1)
	pass := result("large", today)
	failure := failureAfter(pass, receipt.Part{File: receipt.Digest(receipt.IDOf(large))})
	r := clone(t, gittest.New(t, "--bare"), pass, failure)
	require.NoError(t, r.Store.PutPart(failure.key(), large))
	assert.Equal(t, 2, push(t, r, Offer{Now: today}).Sent)
}
