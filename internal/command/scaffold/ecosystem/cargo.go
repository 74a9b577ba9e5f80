package ecosystem

func (d *detector) cargo() error {
	for _, dir := range d.projects("Cargo.toml") {
		command := "cargo test --workspace --no-fail-fast"
		if d.has(dir, "Cargo.lock") {
			command += " --locked"
		}
		d.add("cargo-test", dir, Tests(d.Files, dir, command))
	}
	return nil
}
