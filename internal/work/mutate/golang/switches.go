package golang

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"claude-foundation/internal/work/mutate/mutant"
	"claude-foundation/internal/work/mutate/trial"
)

// reachVariable names the file to which a test process appends the ID of each mutant that it reaches.
const reachVariable = "FOUNDATION_MUTANTS_REACHED"

// support is added to each mutated package. It has to compile under any version of the language.
// _mutant gives a number, because a comparison fits every boolean type and a bool does not.
const support = `package %s

import (
	_mutantOS "os"
	_mutantStrconv "strconv"
	_mutantAtomic "sync/atomic"
)

var (
	_mutantOn, _ = _mutantStrconv.Atoi(_mutantOS.Getenv("` + trial.Variable + `"))
	_mutantLog   = _mutantOS.Getenv("` + reachVariable + `")
	_mutantSeen  [%d]uint32
)

func _mutant(id int) int {
	if id == _mutantOn {
		return 1
	}
	if _mutantLog != "" {
		_mutantReached(id)
	}
	return 0
}

func _mutantReached(id int) {
	if _mutantAtomic.LoadUint32(&_mutantSeen[id]) != 0 {
		return
	}
	_mutantAtomic.StoreUint32(&_mutantSeen[id], 1)
	if file, err := _mutantOS.OpenFile(_mutantLog, _mutantOS.O_WRONLY|_mutantOS.O_APPEND, 0); err == nil {
		file.WriteString(_mutantStrconv.Itoa(id) + "\n")
		file.Close()
	}
}
`

// insertion is text to put before a byte of the source. Those at one byte go by their order.
type insertion struct {
	at    token.Pos
	order int
	text  string
}

// withSwitches is the source with a switch for each valid mutant. File is its absolute path.
//
// A switch chooses between the original and a mutated copy of the least code that it can
// stand around: a condition, a simple statement, or else the body of the function.
func (s *source) withSwitches(file string) string {
	var insertions []insertion
	for _, m := range s.mutants {
		if m.Fate != mutant.Invalid {
			insertions = append(insertions, s.switchFor(m, file)...)
		}
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Or(int(a.at-b.at), a.order-b.order) })
	var text strings.Builder
	done := 0
	for _, next := range insertions {
		text.WriteString(s.text[done:s.offset(next.at)] + next.text + s.lineDirective(file, next.at))
		done = s.offset(next.at)
	}
	return text.String() + s.text[done:]
}

// lineDirective keeps the line numbers that a test may see as they were.
func (s *source) lineDirective(file string, at token.Pos) string {
	return fmt.Sprintf("/*line %s:%d:1*/", file, s.line(at))
}

// copyFolder starts the name of the folder that a mutant's copy claims to be in, so that the compiler's errors name it.
const copyFolder = "_mutant"

func (s *source) switchFor(m *mutant.Mutant, file string) []insertion {
	claimed := filepath.Join(filepath.Dir(file), fmt.Sprint(copyFolder, m.ID), filepath.Base(file))
	mutated := func(start, end token.Pos) string {
		return s.lineDirective(claimed, start) + m.Apply(s.offset(start), s.offset(end))
	}
	nodes := s.within[m]
	depth, kind := placeOfSwitch(nodes)
	node := nodes[depth]
	// Outer switches open first, and close last.
	around := func(open, end string) []insertion {
		open = fmt.Sprintf(open, m.ID, mutated(node.Pos(), node.End()))
		return []insertion{{node.Pos(), 2*depth + 1, open}, {node.End(), -depth, end}}
	}
	switch kind {
	case aroundCondition:
		return around("(_mutant(%d) == 1 && (%s) || _mutantOn != %[1]d && (", "))")
	case aroundStatement:
		return around("if _mutant(%d) == 1 { %s } else { ", " }")
	}
	signature, body := innermostFunction(nodes)
	call := s.lineDirective(claimed, body.Pos()) + s.callOfCopy(signature, mutated(body.Lbrace+1, body.Rbrace))
	return []insertion{
		{body.Lbrace + 1, 0, fmt.Sprintf("if _mutantOn == %d { %s }; ", m.ID, call)},
		{node.Pos(), 2 * depth, fmt.Sprintf("_mutant(%d); ", m.ID)},
	}
}

type switchKind int

const (
	aroundCondition switchKind = iota
	aroundStatement
	aroundBody
)

// placeOfSwitch finds, among the nodes around a mutant, its condition or else its statement.
func placeOfSwitch(nodes []ast.Node) (depth int, kind switchKind) {
	for depth = len(nodes) - 1; ; depth-- {
		node, parent := nodes[depth], nodes[depth-1]
		switch {
		case isCondition(node, parent):
			return depth, aroundCondition
		case !isInList(node, parent):
		case isSimple(node):
			return depth, aroundStatement
		default:
			return depth, aroundBody
		}
	}
}

// canSwitch is false where a copy of the body would fail tests by itself, since it runs one call deeper.
func canSwitch(nodes []ast.Node) bool {
	if _, kind := placeOfSwitch(nodes); kind != aroundBody {
		return true
	}
	_, body := innermostFunction(nodes)
	return !dependsOnStack(body)
}

// callOfCopy runs a body in a function of its own, which keeps its labels and its results apart.
// The parameters are declared again there, so that := treats them as it did.
func (s *source) callOfCopy(signature *ast.FuncType, body string) string {
	var declared strings.Builder
	for _, field := range signature.Params.List {
		for _, name := range field.Names {
			if name.Name != "_" {
				fmt.Fprintf(&declared, "%s := %[1]s; _ = %[1]s; ", name.Name)
			}
		}
	}
	if signature.Results.NumFields() == 0 {
		return fmt.Sprintf("func() { %s%s }(); return", &declared, body)
	}
	return fmt.Sprintf("return func() %s { %s%s }()", s.textOf(signature.Results), &declared, body)
}
