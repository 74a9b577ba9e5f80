//go:build runners && linux

package e2e

import (
	"fmt"
	"maps"
)

const rustHeader = `#![allow(unused)]
use std::{fs, path::Path, process::Command};
fn check(holds: bool) -> &'static str { if holds { "sound" } else { "broken" } }
fn output(command: &mut Command) -> String { String::from_utf8(command.output().unwrap().stdout).unwrap() }
`

var rustDependencies = []hiddenDependency{
	{"program", `output(&mut Command::new(env!("CARGO_BIN_EXE_app"))).trim()`, "src/main.rs"},
	{"data", `fs::read_to_string("data/word.txt").unwrap().trim()`, "data/word.txt"},
	{"library", `inner::word()`, "inner/src/lib.rs"},
	{"listing", `check(fs::read_dir("listed").unwrap().count() == 1)`, "listed/new.txt"},
	{"absence", `check(!Path::new("data/absent.txt").exists())`, "data/absent.txt"},
	{"child", `output(Command::new("head").args(["-n1", "data/child.txt"])).trim()`, "data/child.txt"},
	{"included", `include_str!("../data/included.txt").trim()`, "data/included.txt"},
	{"generated", `fs::read_to_string(concat!(env!("OUT_DIR"), "/made.txt")).unwrap().trim()`, "data/made.txt"},
	{"variable", `std::env::var("BUILT").unwrap()`, "data/variable.txt"},
	{"configured", `std::env::var("CONFIGURED").unwrap()`, ".cargo/config.toml"},
}

var rustFiles = map[string]string{
	".gitignore": "target\nCargo.lock\n",
	"Cargo.toml": "[package]\nname = 'app'\nversion = '0.1.0'\nedition = '2021'\n" +
		"[dependencies]\ninner = {path = 'inner'}\n[workspace]\n[profile.dev]\nincremental = false\ndebug = false\n",
	".cargo/config.toml": "[env]\nCONFIGURED = 'sound'\n",
	"build.rs": `use std::{env, fs};
fn main() {
    println!("cargo:rerun-if-changed=data/made.txt");
    println!("cargo:rerun-if-changed=data/variable.txt");
    fs::copy("data/made.txt", env::var("OUT_DIR").unwrap() + "/made.txt").unwrap();
    println!("cargo:rustc-env=BUILT={}", fs::read_to_string("data/variable.txt").unwrap().trim());
}
`,
	"src/main.rs":      `fn main() { println!("sound") }` + "\n",
	"inner/Cargo.toml": "[package]\nname = 'inner'\nversion = '0.1.0'\nedition = '2021'\n",
	"inner/src/lib.rs": "/// ```\n/// assert_eq!(inner::documented().len(), 5);\n/// ```\n" +
		"pub fn word() -> &'static str { \"sound\" }\nmod documented;\npub use documented::documented;\n",
	"inner/src/documented.rs": `pub fn documented() -> &'static str { "sound" }` + "\n",
	"data/included.txt":       "sound\n",
	"data/made.txt":           "sound\n",
	"data/variable.txt":       "sound\n",
}

func cargoSuite() fileSuite {
	files := maps.Clone(rustFiles)
	// Each binary costs a link, so the tests share three.
	for i, d := range rustDependencies {
		file := fmt.Sprintf("tests/part_%d.rs", i%3)
		if files[file] == "" {
			files[file] = rustHeader
		}
		files[file] += fmt.Sprintf("#[test] fn %s() { assert_eq!(%s, \"sound\") }\n", d.name, d.value)
	}
	return fileSuite{
		name: "cargo", command: "cargo test --workspace --no-fail-fast", tools: "newest-rust/bin", files: files,
		dependencies: append(rustDependencies, hiddenDependency{"doctest", "", "inner/src/documented.rs"}), isLong: true,
		appears: "broken\n", passed: `(\d+) passed`,
		edits: []countedEdit{{"tests/part_1.rs", "#[test] fn more() {}\n", 1}, {"data/word.txt", "\n", 1}},
	}
}
