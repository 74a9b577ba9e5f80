package ci

import (
	"embed"
	"encoding/base64"
	"io/fs"
	"strings"
)

//go:embed jobs
var jobs embed.FS

func job(name string) string {
	text, _ := jobs.ReadFile("jobs/" + name)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// Platform is what one CI system needs.
type Platform struct {
	files []file
	// encodeKey gives a private key as the platform's secret holds it.
	encodeKey func(key []byte) []byte
	// addSecret is the step that hands the secret over, with %s for where it is.
	addSecret string
	// settings are the steps that follow it.
	settings []string
}

type file struct{ path, text string }

const addVariables = "Set the variables CLAUDE_FOUNDATION_SOURCE and CLAUDE_FOUNDATION_VERSION " +
	"to the git address of this tool and a tag or branch there."

// GitHub is GitHub Actions. With matrix, each provider that is due gets a job of its own,
// on the platform that it names.
func GitHub(matrix bool) Platform {
	body := job("github-single.yml")
	if matrix {
		body = job("github-matrix.yml")
	}
	body = strings.ReplaceAll(body, "      # first steps\n", job("github-steps.yml"))
	return Platform{
		files:     []file{{".github/workflows/claude-foundation.yml", job("github.yml") + body}},
		encodeKey: func(key []byte) []byte { return key },
		addSecret: "Add the secret CLAUDE_FOUNDATION_KEY, under Settings > Secrets and variables > Actions, from %s.",
		settings: []string{
			addVariables,
			`Once this edit has landed, make "gate" a required check, and require a review of edits to .github/.`,
		},
	}
}

const (
	gitLabRoot = ".gitlab-ci.yml"
	gitLabJobs = ".gitlab/claude-foundation.yml"
)

// GitLab is GitLab CI, for a project with these files.
func GitLab(project fs.FS) Platform {
	platform := Platform{
		files: []file{{gitLabJobs, job("gitlab.yml")}},
		// GitLab masks only a value of one line.
		encodeKey: func(key []byte) []byte { return base64.StdEncoding.AppendEncode(nil, key) },
		addSecret: "Add the variable CLAUDE_FOUNDATION_KEY_BASE64, under Settings > CI/CD > Variables, from %s. " +
			"Make it masked, not protected, and for the environment claude-foundation alone.",
		settings: []string{
			addVariables,
			`Under Settings > CI/CD > Job token permissions, turn on "Allow Git push requests to the repository".`,
			`Once this edit has landed, turn on "Pipelines must succeed", and require a review of edits to the pipeline.`,
		},
	}
	if _, err := fs.Lstat(project, gitLabRoot); err == nil {
		include := "Add `- local: " + gitLabJobs + "` to the include list of " + gitLabRoot + "."
		platform.settings = append([]string{include}, platform.settings...)
		return platform
	}
	root := strings.Replace(job("gitlab-root.yml"), "IMAGE", imageFor(project), 1)
	platform.files = append(platform.files, file{gitLabRoot, root})
	return platform
}

// imageFor picks an official image that has git and the project's toolchain.
func imageFor(project fs.FS) string {
	for _, known := range []struct{ manifest, image string }{
		{"go.mod", "golang:1"},
		{"Cargo.toml", "rust:1"},
		{"pyproject.toml", "python:3"},
		{"requirements.txt", "python:3"},
		{"Gemfile", "ruby:3"},
		{"package.json", "node:lts"},
	} {
		if _, err := fs.Stat(project, known.manifest); err == nil {
			return known.image
		}
	}
	return "buildpack-deps:stable"
}
