//go:build linux && (amd64 || arm64)

package observe

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strconv"
	"sync"
	"time"
)

// From a fork until the child's exec, Go keeps a processor and cannot be paused.
// That exec waits for the listener. So the listener needs a second processor, and the other goroutines
// a third. A garbage collection in between would wait for ever. A process that observes
// therefore collects only while it holds this lock, which the filtered thread takes to fork.
var collecting sync.Mutex

// StartingEnviron is the best environment for a process that will observe, and that calls [Prepare] at once.
// It has the settings that would otherwise have to be made by pausing the whole process.
func StartingEnviron() []string {
	return []string{"GOGC=off", "GOMAXPROCS=" + strconv.Itoa(max(leastProcessors, runtime.NumCPU()))}
}

const leastProcessors = 3

// Prepare readies this process to observe.
func Prepare() { takeOverRuntime() }

// takeOverRuntime lasts for good: Go has no cheap way to wait out a collection that it began itself.
var takeOverRuntime = sync.OnceFunc(func() {
	if !slices.Equal(os.Environ(), StartingEnviron()) {
		runtime.GOMAXPROCS(max(leastProcessors, runtime.GOMAXPROCS(0))) // Setting it also stops Go from changing it.
		debug.SetGCPercent(-1)
		debug.SetMemoryLimit(math.MaxInt64)
		collect() // This one comes after any that was under way.
	}
	go func() {
		for range time.Tick(100 * time.Millisecond) {
			if heapHasGrown() {
				collect()
			}
		}
	}()
})

func collect() {
	collecting.Lock()
	defer collecting.Unlock()
	runtime.GC()
	runtime.ReadMemStats(new(runtime.MemStats)) // This waits for the last step of a collection.
}

func heapHasGrown() bool {
	const slack = 8 << 20
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	return heap[0].Value.Uint64() > 2*heap[1].Value.Uint64()+slack
}
