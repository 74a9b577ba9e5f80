//go:build unix

package service

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPortIsFreeEvenWhileProcessesStart(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	var starting sync.WaitGroup
	defer starting.Wait()
	defer stop()
	for range 4 {
		starting.Go(func() {
			for ctx.Err() == nil {
				_ = exec.Command("true").Run()
			}
		})
	}
	taken := 0
	for range 1000 {
		port, err := freePort()
		require.NoError(t, err)
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err != nil {
			taken++
		} else {
			listener.Close()
		}
	}
	assert.LessOrEqual(t, taken, 2, "another program may now and then get there first")
}
