package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestAdviceNamesRealCommandsAndFlags reads every call of gate.Invocation, and every
// string that ends with a command of this tool.
func TestAdviceNamesRealCommandsAndFlags(t *testing.T) {
	checked := 0
	err := filepath.WalkDir("../..", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "testdata" || name != "../.." && entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if err != nil || filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if words := advisedWords(node); len(words) > 0 {
				checked++
				checkAdvice(t, name, words)
			}
		}
		return nil
	})
	require.NoError(t, err)
	assert.Greater(t, checked, 30)
}

func checkAdvice(t *testing.T, file string, words []string) {
	cmd, rest, _ := New().Find(words)
	cmd.InitDefaultHelpFlag()
	assert.True(t, cmd.HasParent() && !isGroup(cmd), "%s: %v is no command", file, words)
	for _, word := range rest {
		if name, isFlag := strings.CutPrefix(word, "--"); isFlag {
			assert.NotNil(t, cmd.Flag(name), "%s: %s has no %s", file, cmd.CommandPath(), word)
		}
	}
}

var endsWithCommand = regexp.MustCompile(`(?:^|: |with |use |then )claude-foundation ([a-z][-a-zA-Z%\x20]*)$`)

// advisedWords are the arguments in a node that spells a command. One that is computed is given as "X".
func advisedWords(node ast.Node) (words []string) {
	call, isCall := node.(*ast.CallExpr)
	if !isCall {
		if match := endsWithCommand.FindStringSubmatch(literal(node)); match != nil {
			return strings.Fields(match[1])
		}
		return nil
	}
	function := call.Fun
	if selector, qualified := function.(*ast.SelectorExpr); qualified {
		function = selector.Sel
	}
	if name, named := function.(*ast.Ident); !named || name.Name != "Invocation" || call.Ellipsis.IsValid() {
		return nil
	}
	for _, arg := range call.Args {
		words = append(words, literal(arg))
	}
	return words
}

func literal(node ast.Node) string {
	if basic, ok := node.(*ast.BasicLit); ok && basic.Kind == token.STRING {
		text, _ := strconv.Unquote(basic.Value)
		return text
	}
	return "X"
}
