package proc

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// prepare hands a batch file, such as npm.cmd or gradlew.bat, to cmd.exe. Windows
// would do that unasked, but with a line quoted for other programs, in which
// cmd.exe takes the "/" of "./gradlew" for a switch and "&" for a second command.
func prepare(cmd *exec.Cmd) error {
	if kind := strings.ToLower(filepath.Ext(cmd.Path)); kind != ".bat" && kind != ".cmd" {
		if kind != ".exe" && strings.HasPrefix(head(cmd.Path), "#!") {
			return errors.New("a #! line means nothing to Windows; put the interpreter first, as in sh ./test.sh")
		}
		return nil
	}
	words := []string{batchWord(filepath.Clean(cmd.Path))}
	for _, arg := range cmd.Args[1:] {
		words = append(words, batchWord(arg))
	}
	line := strings.Join(words, " ")
	if !isLiteral(line) {
		return errors.New("it is a batch file, and cmd.exe would alter these arguments; " +
			"put them in a script, or call the program that it wraps")
	}
	system, err := windows.GetSystemDirectory()
	cmd.Path = filepath.Join(system, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /v:off /s /c "` + line + `"`}
	return err
}

// operators are cmd.exe's, outside quotes.
const operators = "&|<>^"

func batchWord(arg string) string {
	word := syscall.EscapeArg(arg)
	if strings.HasPrefix(word, `"`) || !strings.ContainsAny(word, operators+"(),;=") {
		return word
	}
	backslashes := word[len(strings.TrimRight(word, `\`)):] // or they would escape the closing quote
	return `"` + word + backslashes + `"`
}

// isLiteral reports whether cmd.exe passes a line on as it is. It knows no escape
// for a quote, and replaces %NAME% even inside quotes.
func isLiteral(line string) bool {
	for i, part := range strings.Split(line, `"`) {
		if i%2 == 0 && strings.ContainsAny(part, operators) {
			return false
		}
	}
	return strings.Count(line, "%") < 2 && !strings.ContainsAny(line, "\r\n")
}
