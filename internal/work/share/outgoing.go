package share

import (
	"io/fs"
	"os"
	"path"
	"slices"

	"claude-foundation/internal/evidence/lookup"
	"claude-foundation/internal/evidence/receipt"
	"claude-foundation/internal/evidence/store"
	"claude-foundation/internal/evidence/trust"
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
		results, err := r.results(key, o)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			parts, whole := r.parts(result)
			switch {
			case !whole:
				continue
			case slices.ContainsFunc(append(parts, result), func(f file) bool { return len(f.data) > maxFileSize }):
				t.TooLarge = append(t.TooLarge, "receipt "+receipt.IDOf(result.data).Short())
				continue
			case !has[result.path]:
				files = append(files, result)
				t.Sent++
			}
			for _, part := range parts {
				if !has[part.path] {
					has[part.path] = true
					files = append(files, part)
				}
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
	isNew := func(name fs.DirEntry) bool { return !has[path.Join(store.Folder(key), name.Name())] }
	return err != nil || slices.ContainsFunc(names, isNew)
}

// results are a key's records that may be shared. Runs in a work tree may not. Nor may a pass
// that does not name a damaged record that could count with it, since that may be a later failure.
func (r Remote) results(key receipt.Key, o Offer) (results []file, err error) {
	records, err := r.Store.Records().Find(key)
	newest := ages{}
	var damaged []receipt.ID
	for _, record := range records {
		sealed, damage := trust.Unseal(record)
		switch name := store.FileName(key, record.ID); {
		case damage != nil || sealed.Key != key || !fileName().MatchString(name):
			damaged = append(damaged, record.ID)
		case !sealed.InWorkTree():
			results = append(results, file{entry{path: name}, record.Envelope, &sealed.Statement})
			newest.note(key, &sealed.Statement)
		}
	}
	if !r.staysShared(key, newest, o) {
		return nil, err
	}
	return slices.DeleteFunc(results, func(f file) bool {
		unnamed := func(id receipt.ID) bool { return !slices.Contains(f.record.Clears(), id) }
		if !f.record.Passed() {
			return false
		}
		elsewhere := lookup.DamagedSince(r.Store.Records(), key, f.record.Time())
		return slices.ContainsFunc(slices.Concat(damaged, elsewhere), unnamed)
	}), err
}

// staysShared is true of a key that has not expired, or has a failure that overrules a pass in use.
func (r Remote) staysShared(key receipt.Key, newest ages, o Offer) bool {
	inUse := func(other receipt.Key) bool { return slices.Contains(o.InUse, other) }
	return newest.live(key, o.Now.Add(-Retention), o.InUse) || lookup.Overrules(r.Store.Records(), key, inUse)
}

// parts are the files of a run's parts. A pass that has lost one is not whole, and is of no use
// to others. A failure still is, also without a part that is too large: they
// will find it damaged, and run again.
func (r Remote) parts(of file) (files []file, whole bool) {
	if of.record.Run == nil {
		return nil, true
	}
	for _, digest := range of.record.Run.Parts() {
		name := store.PartName(of.key(), digest)
		data, _ := fs.ReadFile(r.Store.Records(), name)
		lost := receipt.Digest(receipt.IDOf(data)) != digest
		switch {
		case lost && of.record.Passed():
			return nil, false
		case !lost && (of.record.Passed() || len(data) <= maxFileSize):
			files = append(files, file{entry: entry{path: name}, data: data})
		}
	}
	return files, true
}

// artifacts are those of a receipt that this machine has whole, and the ref lacks.
func (r Remote) artifacts(of file, has map[string]bool, t *Transfer) (files []file) {
	for _, a := range of.record.Artifacts() {
		name := artifactName(of.key(), a.SHA256)
		if a.Size > maxFileSize {
			t.TooLarge = append(t.TooLarge, a.Name+" of receipt "+receipt.IDOf(of.data).Short())
			continue
		}
		if has[name] {
			continue
		}
		if data, err := os.ReadFile(r.Store.ArtifactPath(a)); err == nil && receipt.Digest(receipt.IDOf(data)) == a.SHA256 {
			files = append(files, file{entry: entry{path: name}, data: data})
			has[name] = true
			t.Artifacts++
		}
	}
	return files
}
