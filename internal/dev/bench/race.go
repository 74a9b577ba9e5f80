package main

import (
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// rival is one command in a race.
type rival struct {
	name string
	ours bool
	dir  string
	argv []string
	// stdin is fed to the command.
	stdin string
	// before prepares each run, untimed.
	before func()
	// shows is text that the output must hold, and lacks text that it must not.
	shows, lacks string
}

type result struct {
	rival
	median  float64
	peakMiB int
}

// race times the rivals in turn, after one run each that measures memory.
func (b *bench) race(rounds int, rivals ...rival) []result {
	results, times := make([]result, len(rivals)), make([][]float64, len(rivals))
	peak := filepath.Join(b.dir, "peak")
	for i, r := range rivals {
		b.once(r, "/usr/bin/time", "--format=%M", "--output="+peak)
		kib := must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(peak))))))
		results[i] = result{rival: r, peakMiB: (kib + 512) >> 10}
	}
	for range rounds {
		for _, i := range rand.Perm(len(rivals)) {
			times[i] = append(times[i], b.once(rivals[i]))
		}
	}
	for i := range results {
		slices.Sort(times[i])
		results[i].median = times[i][rounds/2]
	}
	return results
}

func (b *bench) slowRounds() int { return max(b.rounds/3, 1) }

// once runs a rival, and returns its wall time in milliseconds.
func (b *bench) once(r rival, wrapper ...string) float64 {
	if r.before != nil {
		r.before()
	}
	start := time.Now()
	out := b.exec(r.dir, r.stdin, slices.Concat(wrapper, r.argv)...)
	elapsed := time.Since(start)
	if !strings.Contains(out, r.shows) || r.lacks != "" && strings.Contains(out, r.lacks) {
		log.Fatalf("%v should show %q and not %q:\n%s", r.argv, r.shows, r.lacks, out)
	}
	return float64(elapsed) / float64(time.Millisecond)
}

func (b *bench) exec(dir, stdin string, argv ...string) string {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, b.env
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		log.Fatalf("%v in %s: %v\n%s", argv, dir, err, out)
	}
	b.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return string(out)
}

func (b *bench) git(dir string, args ...string) string {
	return strings.TrimSpace(b.exec(dir, "", append([]string{"git"}, args...)...))
}

// isolate gives the tools a home of their own, with no telemetry and no daemon.
func (b *bench) isolate() {
	home := filepath.Join(b.dir, "home")
	write(home, ".gitconfig", "[user]\nname = bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n")
	b.env = os.Environ()
	b.env = []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GOCACHE=" + strings.TrimSpace(b.exec(".", "", "go", "env", "GOCACHE")),
		"DO_NOT_TRACK=1", "TURBO_TELEMETRY_DISABLED=1", "TURBO_NO_UPDATE_NOTIFIER=1", "TURBO_DAEMON=false", "npm_config_update_notifier=false",
	}
}

func write(dir, name, content string) {
	name = filepath.Join(dir, name)
	check(os.MkdirAll(filepath.Dir(name), 0o755))
	check(os.WriteFile(name, []byte(content), 0o644))
}
