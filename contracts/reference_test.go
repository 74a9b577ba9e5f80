package contracts

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the generated files")

// TestGeneratedFiles is also their generator, which keeps that code out of the binary.
func TestGeneratedFiles(t *testing.T) {
	for name, want := range map[string]string{
		"evidence.schema.json":  schemaFile(t, evidenceKeys().shape().form),
		"execution.schema.json": schemaFile(t, executionKeys().shape().form),
		"../docs/keys.md":       reference(),
	} {
		if *update {
			require.NoError(t, os.WriteFile(name, []byte(want), 0o644))
		}
		got, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Equal(t, want, withLineFeeds(string(got)), "%s is out of date: run go generate ./contracts", name)
	}
}

// sections lists the tables under these forms, each before those that it holds.
func sections(forms ...form) (all []section) {
	var visit func(f form)
	visit = func(f form) {
		if f.keys != nil && !slices.ContainsFunc(all, func(s section) bool { return s.noun == f.keys().noun }) {
			all = append(all, f.keys())
			for _, key := range f.keys().keys {
				visit(key.form())
			}
		}
		if f.item != nil {
			visit(*f.item)
		}
		for _, choice := range f.anyOf {
			visit(choice)
		}
	}
	for _, f := range forms {
		visit(f)
	}
	return all
}

func allSections() []section {
	return sections(evidenceKeys().shape().form, executionKeys().shape().form, repositoriesKeys().shape().form)
}

// title is a section's noun without its article, and anchor that as a link.
func (s section) title() string {
	_, title, found := strings.Cut(s.noun, " ")
	if !found {
		return s.noun
	}
	return title
}

func (s section) anchor() string {
	return strings.NewReplacer(" ", "-", ".", "").Replace(strings.ToLower(s.title()))
}

type schema map[string]any

func schemaFile(t *testing.T, file form) string {
	all := sections(file)
	top, definitions := all[0].schema(), schema{}
	for _, s := range all[1:] {
		definitions[s.anchor()] = s.schema()
	}
	top["$schema"], top["title"], top["$defs"] = "https://json-schema.org/draft/2020-12/schema", all[0].noun, definitions
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	require.NoError(t, encoder.Encode(top))
	return text.String()
}

func (s section) schema() schema {
	properties := schema{}
	object := schema{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": false, "patternProperties": schema{`^(x-|\$schema$)`: true}}
	var required []string
	for _, key := range s.keys {
		property := key.form().schema()
		property["description"], properties[key.name] = key.about(), property
		if key.required {
			required = append(required, key.name)
		}
	}
	if required != nil {
		object["type"], object["required"] = "object", required
	}
	return object
}

func (f form) schema() schema {
	switch {
	case f.keys != nil:
		return schema{"$ref": "#/$defs/" + f.keys().anchor()}
	case f.anyOf != nil:
		var choices []schema
		for _, choice := range f.anyOf {
			choices = append(choices, choice.schema())
		}
		return schema{"anyOf": choices}
	case f.words != nil:
		return schema{"enum": f.words}
	}
	switch f.json {
	case "":
		return schema{}
	case "scalar":
		return schema{"type": []string{"string", "number", "boolean"}}
	case "integer":
		return schema{"type": f.json, "minimum": f.bounds[0], "maximum": f.bounds[1]}
	case "object":
		return schema{"type": []string{"object", "null"}, "propertyNames": f.names.schema(), "additionalProperties": f.item.schema()}
	case "array":
		list := schema{"type": []string{"array", "null"}, "items": f.item.schema()}
		if f.bounds[0] > 0 {
			list["type"], list["minItems"] = "array", f.bounds[0]
		}
		return schema{"anyOf": []schema{list, f.item.schema()}}
	}
	return schema{"type": f.json}
}

func (k keyInfo) about() string {
	if k.where == "" {
		return k.doc
	}
	return k.doc + " Only for " + k.where + "."
}

// mostChoices is the longest list of values that the reference spells out. The schemas have them all.
const mostChoices = 4

// brief is a key's first sentence, its default, and its values if they are few.
func (k keyInfo) brief() string {
	sentences := strings.SplitAfter(k.doc, ". ")
	text := sentences[0]
	for _, sentence := range sentences[1:] {
		if strings.HasPrefix(sentence, "Default") {
			text += sentence
		}
	}
	text = strings.TrimSpace(text)
	if words := k.form().words; len(words) > 0 && len(words) <= mostChoices {
		text += " (`" + strings.Join(words, "`, `") + "`)"
	}
	return text
}

// rareKeys are only named in the reference. Few need them but the packets that Change Loop wrote.
var rareKeys = strings.Fields(`requirementKey invariants environment inputMode foregroundRequired foregroundAvailable
	classification resultProtocol requiredMutants mutantKillers service discoveryProvider previewOnly segments
	identityHeader type`)

func reference() string {
	var page strings.Builder
	page.WriteString(`# Keys

<!-- Written by "go generate ./contracts". -->

Every key of the [contracts](contracts.md); a **bold** one is required. The JSON Schemas have the types and the full
descriptions. A lone value is a list of one, and null counts as absent.
`)
	for _, s := range allSections() {
		level := "###"
		if s.title() == s.noun {
			level = "##"
		}
		fmt.Fprintf(&page, "\n%s %s\n\n", level, s.title())
		var rare []string
		for _, key := range s.keys {
			name := "`" + key.name + "`"
			if key.required {
				name = "**" + name + "**"
			}
			if slices.Contains(rareKeys, key.name) {
				rare = append(rare, name)
				continue
			}
			fmt.Fprintf(&page, "- %s: %s\n", name, key.brief())
		}
		if rare != nil {
			fmt.Fprintf(&page, "\nFrom Change Loop: %s.\n", strings.Join(rare, ", "))
		}
	}
	return page.String()
}

func TestTheFixtureUsesEveryKey(t *testing.T) {
	all := fmt.Sprint(everything(t))
	for _, s := range allSections() {
		for _, key := range s.keys {
			assert.Contains(t, all, key.name+":", s.noun)
		}
	}
}

func TestSchemasAgreeWithTheLoader(t *testing.T) {
	validate := func(file, text string) error {
		compiled, err := jsonschema.NewCompiler().Compile(strings.TrimSuffix(file, "yaml") + "schema.json")
		require.NoError(t, err)
		top, _ := parse(text)
		var document any
		require.NoError(t, top.Decode(&document))
		document, err = jsonschema.UnmarshalJSON(strings.NewReader(asJSON(t, document)))
		require.NoError(t, err)
		return compiled.Validate(document)
	}
	for _, file := range []string{EvidenceFile, ExecutionFile} {
		require.NoError(t, validate(file, everything(t)[file]))
	}
	for _, wrong := range [][2]string{
		{EvidenceFile, "version: 3"},
		{EvidenceFile, "claims: [{id: a, capabilities: [test]}]"},
		{EvidenceFile, "claims: [{id: a, scenario: s, capabilities: []}]"},
		{EvidenceFile, "claims: [{id: a, scenario: s, capabilities: [tset]}]"},
		{EvidenceFile, "policy: {strength: {severe: strong}}"},
		{ExecutionFile, "providers: {test: {command: x, minimun: 1}}"},
		{ExecutionFile, "providers: {test: {command: x, minimum: -1}}"},
		{ExecutionFile, "providers: {test: {command: {a: b}}}"},
		{ExecutionFile, "providers: {visual: {command: x, screenshots: [a]}}"},
		{ExecutionFile, "services: {db: {command: x}}"},
	} {
		_, findings := Load(files{wrong[0]: wrong[1]}.fs(), ".", "", nil)
		assert.True(t, findings.Has(Error), wrong[1])
		assert.Error(t, validate(wrong[0], wrong[1]), wrong[1])
	}
}
