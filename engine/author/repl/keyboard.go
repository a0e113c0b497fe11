package repl

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"

	"kasmstar/engine/script"
)

// errDiscarded is the result of a line that the person gave up with Ctrl+C.
var errDiscarded = liner.ErrPromptAborted

// lineSource gives lines without their ends, and then io.EOF.
type lineSource interface {
	next(prompt string) (string, error)
	close()
}

type pipe struct{ lines *bufio.Scanner }

func newPipe(in io.Reader) pipe {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, script.MaxFileSize)
	return pipe{lines}
}

func (p pipe) next(string) (string, error) {
	if p.lines.Scan() {
		return strings.TrimPrefix(p.lines.Text(), "\ufeff"), nil
	}
	if errors.Is(p.lines.Err(), bufio.ErrTooLong) {
		return "", errors.New("a line of the input is longer than a file may be")
	} else if p.lines.Err() != nil {
		return "", p.lines.Err()
	}
	return "", io.EOF
}

func (pipe) close() {}

// keyboard is a line editor whose history outlives the session, where it can be kept.
type keyboard struct {
	editor  *liner.State
	history string
}

func newKeyboard(history string, complete func(typed string) (words []string, replaced int)) keyboard {
	k := keyboard{liner.NewLiner(), history}
	k.editor.SetCtrlCAborts(true)
	k.editor.SetMultiLineMode(true)
	k.editor.SetTabCompletionStyle(liner.TabPrints)
	k.editor.SetWordCompleter(func(line string, cursor int) (head string, words []string, tail string) {
		head, tail = string([]rune(line)[:cursor]), string([]rune(line)[cursor:])
		if strings.TrimSpace(head) == "" {
			return head, []string{"    "}, tail
		}
		words, replaced := complete(head)
		return head[:max(0, len(head)-replaced)], words, tail
	})
	if file, err := os.Open(history); err == nil {
		_, _ = k.editor.ReadHistory(file)
		file.Close()
	}
	return k
}

func (k keyboard) next(prompt string) (string, error) {
	line, err := k.editor.Prompt(prompt)
	if strings.TrimSpace(line) != "" {
		k.editor.AppendHistory(line)
	}
	return line, err
}

func (k keyboard) close() {
	k.editor.Close()
	if k.history == "" || os.MkdirAll(filepath.Dir(k.history), 0o700) != nil {
		return
	}
	if file, err := os.OpenFile(k.history, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err == nil {
		_, _ = k.editor.WriteHistory(file)
		file.Close()
	}
}
