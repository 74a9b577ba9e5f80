package share

import (
	"io/fs"
	"os"
	"path"
	"slices"

	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
	"claude-foundation/internal/host/environment"
	"claude-foundation/providers"
)

// outgoing lists the store's files that the ref should have and lacks.
func (r Remote) outgoing(held []entry, o Offer, t *Transfer) ([]file, error) {
	has := make(map[string]bool, len(held))
	for _, e := range held {
		has[e.path] = true
	}
	keys, err := r.Store.Records().Keys()
	if err != nil {
		return nil, err
	}
	var files []file
	for _, key := range keys {
		inUse := slices.Contains(o.InUse, key)
		if !inUse && !r.hasMore(key, has) {
			continue
		}
		results, unshared, err := r.results(key, o)
		if err != nil {
			return nil, err
		}
		if inUse && len(results) == 0 && unshared != "" {
			t.Unshared = append(t.Unshared, unshared)
		}
		for _, result := range results {
			switch {
			case len(result.data) > maxFileSize:
				t.TooLarge = append(t.TooLarge, "a receipt of "+result.receipt.Content.Label())
			case !has[result.path]:
				files, t.Sent = append(files, result), t.Sent+1
			}
			if inUse && o.Artifacts {
				files = append(files, r.artifacts(result, has, t)...)
			}
		}
	}
	return files, nil
}

// hasMore tells by names alone whether the store may have something to add to a content.
func (r Remote) hasMore(key receipt.Key, has map[string]bool) bool {
	names, err := fs.ReadDir(r.Store.Records().FS, store.Folder(key))
	return err != nil || slices.ContainsFunc(names, func(name fs.DirEntry) bool { return !has[path.Join(store.Folder(key), name.Name())] })
}

// results are a content's shareable records, and the provider's label if it has others.
func (r Remote) results(key receipt.Key, o Offer) (results []file, unshared string, err error) {
	records, err := r.Store.Records().Find(key)
	newest := ages{}
	// withheld are the records that stay here and may be failures; a damaged one has no receipt.
	withheld := map[receipt.ID]*receipt.Receipt{}
	for _, record := range records {
		sealed, damage := trust.Unseal(record)
		switch name := store.FileName(key, record.ID); {
		case damage != nil || sealed.Key != key || !fileName().MatchString(name):
			withheld[record.ID] = nil
		case shareable(sealed.Receipt):
			results = append(results, file{entry{path: name}, record.Envelope, sealed.Receipt})
			newest.note(key, sealed.Receipt)
		default:
			if unshared = sealed.Receipt.Content.Label(); sealed.Receipt.Verdict.Overall().Status == providers.Fail {
				withheld[record.ID] = sealed.Receipt
			}
		}
	}
	results = slices.DeleteFunc(results, func(f file) bool { return f.receipt.AllPassed() && doubted(f.receipt, withheld) })
	if !newest.live(key, o.Now.Add(-Retention), o.InUse) {
		results = nil
	}
	return results, unshared, err
}

// doubted reports whether a pass would travel without a later failure in its environment.
func doubted(pass *receipt.Receipt, withheld map[receipt.ID]*receipt.Receipt) bool {
	for id, failure := range withheld {
		if !slices.Contains(pass.Clears, id) && (failure == nil || len(environment.Diff(failure.Environment, pass.Environment)) == 0) {
			return true
		}
	}
	return false
}

// artifacts are those of a receipt that this machine has whole, and the ref lacks.
func (r Remote) artifacts(of file, has map[string]bool, t *Transfer) (files []file) {
	for _, a := range of.receipt.Artifacts {
		name := artifactName(of.key(), a.SHA256)
		if a.Size > maxFileSize {
			t.TooLarge = append(t.TooLarge, a.Name+" of "+of.receipt.Content.Label())
			continue
		}
		if has[name] {
			continue
		}
		if data, err := os.ReadFile(r.Store.ArtifactPath(a)); err == nil && receipt.Digest(receipt.IDOf(data)) == a.SHA256 {
			files, has[name] = append(files, file{entry: entry{path: name}, data: data}), true
			t.Artifacts++
		}
	}
	return files
}
