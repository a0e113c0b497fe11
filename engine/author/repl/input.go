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

// errDiscarded is returned for a line that the user discarded with Ctrl+C.
var errDiscarded = liner.ErrPromptAborted

// lineSource returns lines without their line endings, and then io.EOF.
type lineSource interface {
	next(prompt string) (string, error)
	close()
}

type pipeReader struct{ lines *bufio.Scanner }

func newPipeReader(in io.Reader) pipeReader {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, script.MaxFileSize)
	return pipeReader{lines}
}

func (p pipeReader) next(string) (string, error) {
	if p.lines.Scan() {
		return strings.TrimPrefix(p.lines.Text(), "\ufeff"), nil
	}
	if errors.Is(p.lines.Err(), bufio.ErrTooLong) {
		return "", errors.New("a line of the input is over the size limit of a script")
	} else if p.lines.Err() != nil {
		return "", p.lines.Err()
	}
	return "", io.EOF
}

func (pipeReader) close() {}

// lineEditor reads lines from the terminal. It keeps its history in a file between sessions, if it can.
type lineEditor struct {
	state       *liner.State
	historyFile string
}

func newLineEditor(historyFile string, complete func(typed string) (words []string, replaced int)) lineEditor {
	e := lineEditor{liner.NewLiner(), historyFile}
	e.state.SetCtrlCAborts(true)
	e.state.SetMultiLineMode(true)
	e.state.SetTabCompletionStyle(liner.TabPrints)
	e.state.SetWordCompleter(func(line string, cursor int) (head string, words []string, tail string) {
		head, tail = string([]rune(line)[:cursor]), string([]rune(line)[cursor:])
		if strings.TrimSpace(head) == "" {
			return head, []string{"    "}, tail
		}
		words, replaced := complete(head)
		return head[:max(0, len(head)-replaced)], words, tail
	})
	if file, err := os.Open(historyFile); err == nil {
		_, _ = e.state.ReadHistory(file)
		file.Close()
	}
	return e
}

func (e lineEditor) next(prompt string) (string, error) {
	line, err := e.state.Prompt(prompt)
	if strings.TrimSpace(line) != "" {
		e.state.AppendHistory(line)
	}
	return line, err
}

func (e lineEditor) close() {
	e.state.Close()
	if e.historyFile == "" || os.MkdirAll(filepath.Dir(e.historyFile), 0o700) != nil {
		return
	}
	if file, err := os.OpenFile(e.historyFile, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); err == nil {
		_, _ = e.state.WriteHistory(file)
		file.Close()
	}
}
