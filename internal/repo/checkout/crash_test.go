package checkout

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"claude-foundation/internal/dev/gittest"
)

func TestRecoversFromBeingKilled(t *testing.T) {
	if dir := os.Getenv("SWITCH_IN"); dir != "" { // this process is the one to be killed
		r := gittest.At(t, dir)
		commits := strings.Fields(r.Git("rev-list", "HEAD"))
		for i := range 100 {
			want, err := loaderOf(t, r).Commit(commits[i%2])
			require.NoError(t, err)
			fmt.Println("acquiring")
			visit(t, r, want, commits[i%2])
		}
		return
	}
	r := project(t)
	r.Remove("src")
	r.Write("other/file", "x")
	r.Commit("second")
	self, err := os.Executable()
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for range 5 {
		victim := exec.Command(self, "-test.run=^"+t.Name()+"$")
		victim.Env = append(os.Environ(), "SWITCH_IN="+r.Dir)
		out, err := victim.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, victim.Start())
		line, _ := bufio.NewReader(out).ReadString('\n')
		time.Sleep(time.Duration(random.IntN(80)) * time.Millisecond)
		require.NoError(t, victim.Process.Kill())
		require.Error(t, victim.Wait())
		require.Equal(t, "acquiring\n", line)
		visitHead(t, r)
	}
}
