package meet

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"claude-foundation/internal/files/cachefile"
	"claude-foundation/internal/files/stamp"
	"claude-foundation/providers/runner/golang"
)

// outlined is what is kept of one package, so that only an edited one is read and parsed.
type outlined struct {
	// Stamps digests those of its files. It is empty if one was too young to vouch for.
	Stamps  string
	Outline golang.Outline
	// Recording has the size of each file that stands in for one of the package's, by its name.
	Recording map[string]int64

	folder string
}

// outlineAll outlines the local packages. The cache folder must be the call's own.
func outlineAll(list golang.List, cache string, record bool) (map[*golang.Listed]outlined, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	all := make([]outlined, len(list.Local))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range list.Local {
		group.Go(func() (err error) {
			all[i], err = outline(p, packageFolder(cache, p), self, record && list.MayRecord(p))
			return err
		})
	}
	err = group.Wait()
	byPackage := map[*golang.Listed]outlined{}
	for i, p := range list.Local {
		byPackage[p] = all[i]
	}
	return byPackage, err
}

func packageFolder(cache string, p *golang.Listed) string {
	return filepath.Join(cache, fmt.Sprintf("%.10x", sha256.Sum256([]byte(p.ImportPath+" "+p.Dir))))
}

func outline(p *golang.Listed, folder, self string, record bool) (outlined, error) {
	files := p.Files()
	roles := fmt.Sprint(p.Name, p.GoFiles, p.CgoFiles, p.EmbedFiles, p.TestGoFiles, p.XTestGoFiles, p.TestEmbedFiles)
	stamps, err := stampsOf(append(files, self), roles)
	if err != nil {
		return outlined{}, err
	}
	kept := outlined{folder: folder}
	path := filepath.Join(folder, fmt.Sprint("outline-", record))
	if json.Unmarshal(cachefile.Read(path), &kept) == nil && stamps != "" && kept.Stamps == stamps && kept.isIntact() {
		return kept, nil
	}
	content := map[string][]byte{}
	for _, file := range files {
		if content[file], err = os.ReadFile(file); err != nil {
			return outlined{}, err
		}
	}
	made := outlined{Stamps: stamps, Recording: map[string]int64{}, folder: folder}
	var recording map[string][]byte
	made.Outline, recording = golang.NewOutline(p, content, record)
	for name, text := range recording {
		made.Recording[name] = int64(len(text))
		if err := ensureFile(filepath.Join(folder, name), text); err != nil {
			return outlined{}, err
		}
	}
	if encoded, err := json.Marshal(made); err == nil {
		cachefile.Write(path, func(w cachefile.Writer) { w.Bytes(encoded) })
	}
	return made, nil
}

func stampsOf(files []string, salt string) (string, error) {
	now, reliable := time.Now(), true
	sum := sha256.New()
	fmt.Fprintln(sum, salt)
	for _, file := range files {
		target, err := stamp.Of(file)
		if err != nil {
			return "", err
		}
		reliable = reliable && target.IsReliable(now)
		fmt.Fprintln(sum, file, target.Stamp)
	}
	if !reliable {
		return "", nil
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

func (o outlined) isIntact() bool {
	for name, size := range o.Recording {
		if info, err := os.Stat(filepath.Join(o.folder, name)); err != nil || info.Size() != size {
			return false
		}
	}
	return true
}

func ensureFile(path string, text []byte) error {
	if found, _ := os.ReadFile(path); bytes.Equal(found, text) {
		return nil
	}
	return replace(path, func(draft string) error { return os.WriteFile(draft, text, 0o600) })
}
