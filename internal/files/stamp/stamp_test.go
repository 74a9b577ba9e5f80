package stamp

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestOnlyAStampFromAnEarlierTickIsSettled(t *testing.T) {
	fine, coarse := time.Unix(1000, 123_456_789), time.Unix(1000, 0)
	for _, c := range []struct {
		changed time.Time
		age     time.Duration
		want    bool
	}{
		{fine, -time.Hour, false},
		{fine, 10 * time.Millisecond, false},
		{fine, 30 * time.Millisecond, true},
		{coarse, 1900 * time.Millisecond, false},
		{coarse, 3 * time.Second, true},
	} {
		require.Equal(t, c.want, Stamp{Changed: c.changed.UnixNano()}.IsReliable(c.changed.Add(c.age)), c)
	}
}

// Renaming a folder can put one such file in the other's place, and alters neither's times.
func TestTwinsOfOneTickHaveStampsOfTheirOwn(t *testing.T) {
	inode := func() uint64 {
		path := filepath.Join(t.TempDir(), "twin")
		require.NoError(t, os.WriteFile(path, []byte("same"), 0o600))
		info, err := Of(path)
		require.NoError(t, err)
		require.EqualValues(t, len("same"), info.Size)
		return info.Inode
	}
	first, second := inode(), inode()
	require.NotEqual(t, first, second)
}
