package ecosystem

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

var gradleManifests = []string{"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}

func (d *detector) maven() error {
	for _, dir := range d.projects("pom.xml") {
		// Without clean, the classes and resources of deleted files stay on the class path.
		d.add("maven", dir, Tests(d.Files, dir, d.wrapped(dir, "mvn")+" --batch-mode clean test"))
	}
	return nil
}

func (d *detector) gradle() error {
	for _, dir := range d.projects(gradleManifests...) {
		tasks := " cleanTest test"
		if d.delegatesTests(dir) {
			tasks = " test"
		}
		p := d.add("gradle", dir, Tests(d.Files, dir, d.wrapped(dir, "gradle")+tasks))
		if sdk := path.Join(dir, "local.properties"); read(d.Disk, sdk) != "" && read(d.Files, sdk) == "" {
			p.LocalInputs = append(p.LocalInputs, literal(sdk))
		}
	}
	return nil
}

// wrapped prefers the project's wrapper script, which pins the tool's version.
func (d *detector) wrapped(dir, program string) string {
	if d.has(dir, program+"w") {
		return "./" + program + "w"
	}
	return program
}

// delegatesTests is true of Android projects, where test only calls other tasks that cleanTest leaves up to date.
func (d *detector) delegatesTests(dir string) bool {
	return slices.ContainsFunc(d.named["AndroidManifest.xml"], func(folder string) bool { return within(folder, dir) })
}

// moduleOutput names the output folder of every module under dir, from dir. A
// module has a build file or, as Gradle allows, only sources.
func moduleOutput(files fs.FS, dir, output string) (names []string) {
	_ = fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, _ error) error {
		if name == dir {
			return nil
		}
		base := entry.Name()
		if base == "src" || base == "pom.xml" || slices.Contains(gradleManifests, base) {
			module := strings.TrimPrefix(path.Dir(name)+"/", dir+"/")
			names = append(names, path.Join(literal(module), output))
			if path.Base(module) == "buildSrc" || strings.HasPrefix(base, "settings.gradle") { // a build of its own
				names = append(names, path.Join(literal(module), ".gradle"))
			}
		}
		if entry.IsDir() && (base == "src" || base == output || base == "node_modules" || strings.HasPrefix(base, ".")) {
			return fs.SkipDir
		}
		return nil
	})
	return names
}
