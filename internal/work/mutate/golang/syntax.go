package golang

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// isLeftAlone is true of constants and types, and of code whose faults no test should have to notice.
func isLeftAlone(node ast.Node, around []ast.Node) bool {
	switch n := node.(type) {
	case *ast.GenDecl:
		return n.Tok != token.VAR
	case *ast.ArrayType, *ast.FuncType:
		return true
	case ast.Stmt:
		return onlyLogs(n)
	}
	if len(around) == 0 {
		return false
	}
	call, inCall := around[len(around)-1].(*ast.CallExpr)
	isCapacity := inCall && isNamed(call.Fun, "make") && len(call.Args) == 3 && call.Args[2] == node
	return isCapacity
}

func onlyLogs(statement ast.Stmt) bool {
	switch s := statement.(type) {
	case *ast.ExprStmt:
		return isLogging(s.X)
	case *ast.IfStmt:
		doesMore := slices.ContainsFunc(s.Body.List, func(inner ast.Stmt) bool { return !onlyLogs(inner) })
		return s.Init == nil && s.Else == nil && len(s.Body.List) > 0 && !doesMore
	}
	return false
}

// isLogging knows a call such as log.Printf(…) or s.logger.With(…).Info(…). One that ends the program does more.
func isLogging(expression ast.Expr) bool {
	var names []string
	for expression != nil {
		switch e := expression.(type) {
		case *ast.CallExpr:
			expression = e.Fun
		case *ast.SelectorExpr:
			names, expression = append(names, strings.ToLower(e.Sel.Name)), e.X
		case *ast.Ident:
			names, expression = append(names, strings.ToLower(e.Name)), nil
		default:
			expression = nil
		}
	}
	startsWithAny := func(prefixes ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		})
	}
	isLogger := func(name string) bool {
		return slices.Contains([]string{"log", "slog", "klog", "glog", "logrus", "zap"}, name) || strings.HasSuffix(name, "logger")
	}
	writes := startsWithAny("print", "debug", "info", "warn", "error", "trace")
	return slices.ContainsFunc(names, isLogger) && writes && !startsWithAny("fatal", "panic")
}

func isNamed(node ast.Node, name string) bool {
	identifier, is := node.(*ast.Ident)
	return is && identifier.Name == name
}

func isComparison(expression ast.Expr) bool {
	binary, is := ast.Unparen(expression).(*ast.BinaryExpr)
	return is && binary.Op.Precedence() == token.EQL.Precedence()
}

// isCondition is true of a node that is plainly of a boolean type.
func isCondition(node, parent ast.Node) bool {
	if statement, is := parent.(*ast.IfStmt); is && statement.Cond == node {
		return true
	}
	binary, is := node.(*ast.BinaryExpr)
	return is && binary.Op.Precedence() <= token.EQL.Precedence()
}

// joinsStrings is true of a sum with a string in it.
func joinsStrings(expression ast.Expr) bool {
	switch e := expression.(type) {
	case *ast.BasicLit:
		return e.Kind == token.STRING
	case *ast.BinaryExpr:
		return e.Op == token.ADD && (joinsStrings(e.X) || joinsStrings(e.Y))
	}
	return false
}

// isInList is true of a statement that other statements may stand before.
func isInList(node, parent ast.Node) bool {
	switch node.(type) {
	case *ast.CaseClause, *ast.CommClause:
		return false
	}
	statement, _ := node.(ast.Stmt)
	switch p := parent.(type) {
	case *ast.BlockStmt:
		return true
	case *ast.CaseClause:
		return slices.Contains(p.Body, statement)
	case *ast.CommClause:
		return slices.Contains(p.Body, statement)
	}
	return false
}

// isSimple is true of a statement that declares nothing and holds no other, and so means the same inside an if.
func isSimple(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.AssignStmt:
		return n.Tok != token.DEFINE
	case *ast.ExprStmt, *ast.IncDecStmt, *ast.SendStmt, *ast.ReturnStmt, *ast.GoStmt, *ast.DeferStmt:
		return true
	}
	return false
}

// innermostFunction gives nil if none of the nodes is a function.
func innermostFunction(nodes []ast.Node) (*ast.FuncType, *ast.BlockStmt) {
	for _, node := range slices.Backward(nodes) {
		switch function := node.(type) {
		case *ast.FuncDecl:
			return function.Type, function.Body
		case *ast.FuncLit:
			return function.Type, function.Body
		}
	}
	return nil, nil
}

func hasFunction(node ast.Node) bool {
	for inner := range ast.Preorder(node) {
		if _, is := inner.(*ast.FuncLit); is {
			return true
		}
	}
	return false
}

// dependsOnStack is true of a body that recovers from its caller's panic, or asks who called it.
func dependsOnStack(body *ast.BlockStmt) (depends bool) {
	ast.Inspect(body, func(node ast.Node) bool {
		depends = depends || isNamed(node, "recover") || isNamed(node, "Caller") || isNamed(node, "Callers")
		_, isInner := node.(*ast.FuncLit)
		return !isInner
	})
	return depends
}
