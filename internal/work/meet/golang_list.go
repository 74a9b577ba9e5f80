package meet

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/files/stamp"
	"claude-foundation/providers/runner/golang"
)

// listed is the last answer of go list for a call. Asking takes longer than all else that an edit costs in the gate.
type listed struct {
	Packages []*golang.Listed
	// Layout digests all that go read for it.
	Layout string
	// Headers spare a file from being read while its stamp is the same.
	Headers map[string]fileHeader
}

type fileHeader struct {
	Stamp  stamp.Stamp
	Digest string
}

func (p *goPlan) askToolchain() (toolchain golang.Toolchain, err error) {
	output, err := p.goOutput(p.test.ToolchainArgs())
	if err == nil {
		err = json.Unmarshal(output, &toolchain)
	}
	return toolchain, err
}

// listPackages asks go for the call's packages, unless its last answer holds.
func (p *goPlan) listPackages(test golang.Test, toolchain golang.Toolchain) (golang.List, error) {
	path := filepath.Join(p.cache, fmt.Sprintf("list-%.10x", sha256.Sum256(encode([]any{test.ListArgs(), toolchain}))))
	var last listed
	if json.Unmarshal(cachefile.Read(path), &last) == nil {
		list, err := golang.NewList(last.Packages, test)
		if now := p.survey(list, test, toolchain, last.Headers); err == nil && now.Layout == last.Layout {
			return list, nil
		}
	}
	asked := time.Now()
	output, err := p.goOutput(p.test.ListArgs())
	if err != nil {
		return golang.List{}, err
	}
	packages, err := golang.ReadPackages(output)
	if err != nil {
		return golang.List{}, err
	}
	list, err := golang.NewList(packages, test)
	if err != nil {
		return list, err
	}
	now := p.survey(list, test, toolchain, last.Headers)
	// A file that was written while go looked may have been read either way.
	isYoung := func(h fileHeader) bool { return !h.Stamp.IsReliable(asked) }
	if now.Layout != "" && !slices.ContainsFunc(slices.Collect(maps.Values(now.Headers)), isYoung) {
		now.Packages = packages
		cachefile.Write(path, func(w cachefile.Writer) { w.Bytes(encode(now)) })
	}
	return list, nil
}

// survey looks at all that go list would, which also shows the observer what the run depends on.
// Its Layout is empty if that is not known.
func (p *goPlan) survey(
	list golang.List, test golang.Test, toolchain golang.Toolchain, known map[string]fileHeader,
) listed {
	layout, isKnown := golang.ReadLayout(list, test, toolchain, golang.Within(p.call.Dir, test.Chdir))
	if !isKnown {
		return listed{}
	}
	now := listed{Headers: map[string]fileHeader{}}
	sum := sha256.New()
	sum.Write(encode(layout.Folders))
	for _, file := range layout.Files {
		info, err := stamp.Of(file)
		if err != nil {
			continue // It is absent, to go as well.
		}
		header := known[file]
		if header.Stamp != info.Stamp {
			text, err := os.ReadFile(file)
			if err != nil {
				return listed{}
			}
			header = fileHeader{info.Stamp, golang.Header(file, text)}
		}
		now.Headers[file] = header
		fmt.Fprintf(sum, "%q %s\n", file, header.Digest)
	}
	for folder := range layout.Folders {
		info, _ := stamp.Of(folder) // An absent one has been noted as such.
		now.Headers[folder] = fileHeader{Stamp: info.Stamp}
	}
	now.Layout = fmt.Sprintf("%x", sum.Sum(nil))
	return now
}

// goOutput takes a warning for an error, since go test has to print it.
func (p *goPlan) goOutput(args []string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := command(append([]string{p.call.Path}, args...), p.call.Env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = nil, nil, &stderr
	output, err := cmd.Output()
	if strings.Contains(stderr.String(), "warning") {
		err = errWhole
	}
	return output, err
}
