package providers

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"claude-foundation/contracts"
)

// wordsOf gives the words of a command that is one call, and a way to add arguments to it.
func wordsOf(command contracts.Command) (words []string, extend func([]string) contracts.Command) {
	if command.Shell == "" {
		return command.Argv, func(more []string) contracts.Command {
			return contracts.Command{Argv: slices.Concat(command.Argv, more)}
		}
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(command.Shell), "")
	if err != nil || len(script.Stmts) != 1 || len(script.Stmts[0].Redirs) > 0 {
		return nil, nil
	}
	call, is := script.Stmts[0].Cmd.(*syntax.CallExpr)
	if !is {
		return nil, nil
	}
	for _, word := range call.Args {
		words = append(words, unquoted(command.Shell, word))
	}
	return words, func(more []string) contracts.Command {
		end := call.End().Offset()
		var added strings.Builder
		for _, argument := range more {
			quoted, _ := syntax.Quote(argument, syntax.LangBash) // refuses only NUL, which no argument can hold
			added.WriteString(" " + quoted)
		}
		return contracts.Command{Shell: command.Shell[:end] + added.String() + command.Shell[end:]}
	}
}

// textOf is a node as it is written in its script.
func textOf(script string, node syntax.Node) string {
	return script[node.Pos().Offset():node.End().Offset()]
}

// unquoted is a node's text without its quotation marks.
func unquoted(script string, node syntax.Node) string {
	return strings.NewReplacer(`"`, "", "'", "").Replace(textOf(script, node))
}

func flagValue(arguments []string, flag string) (value string, given bool) {
	for i, argument := range arguments {
		if rest, is := strings.CutPrefix(argument, flag+"="); is {
			value, given = rest, true
		} else if argument == flag && i+1 < len(arguments) {
			value, given = arguments[i+1], true
		}
	}
	return value, given
}

// roughWords splits a command at every character that may separate a program's name or a flag from other text.
func roughWords(command contracts.Command) []string {
	return strings.FieldsFunc(command.Shell+" "+strings.Join(command.Argv, " "), func(r rune) bool {
		return strings.ContainsRune(" \t\n/\\;&|()'\"@=", r)
	})
}

// callsOf gives the rough words of each call in a command.
func callsOf(command contracts.Command) (calls [][]string) {
	script, err := syntax.NewParser().Parse(strings.NewReader(command.Shell), "")
	if err != nil || command.Shell == "" {
		return [][]string{roughWords(command)}
	}
	syntax.Walk(script, func(node syntax.Node) bool {
		if call, is := node.(*syntax.CallExpr); is {
			calls = append(calls, roughWords(contracts.Command{Shell: textOf(command.Shell, call)}))
		}
		return true
	})
	return calls
}
