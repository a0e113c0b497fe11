package console

import (
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"kasmstar/report/format"
)

// style is the parameter of a terminal's colour sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// styledText is text whose only control sequences are ours.
type styledText string

const (
	eraseLine = "\r\x1b[K"
	// Wrapping is turned off so that a long progress line stays on one line and can be erased.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

// screen is the console's output. On a terminal, its last line is a status line that is redrawn.
type screen struct {
	w           io.Writer
	colour      bool
	showsStatus bool
	status      string
}

func newScreen(w io.Writer) *screen {
	file, isFile := w.(*os.File)
	terminal := isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	forced := os.Getenv("FORCE_COLOR") != "" && os.Getenv("FORCE_COLOR") != "0"
	return &screen{w: w, colour: (terminal || forced) && os.Getenv("NO_COLOR") == "", showsStatus: terminal && os.Getenv("CI") == ""}
}

func (s *screen) styled(colour style, text string) styledText {
	text = withoutCICommands(format.Printable(text))
	if !s.colour || colour == plain {
		return styledText(text)
	}
	return styledText("\x1b[" + string(colour) + "m" + text + "\x1b[0m")
}

// withoutCICommands breaks up text that GitHub Actions or Azure Pipelines would run as a logging command.
func withoutCICommands(text string) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "##[", "## ["), "##vso[", "## vso[")
	if !strings.Contains(text, "::") {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			lines[i] = strings.Replace(line, "::", ": :", 1)
		}
	}
	return strings.Join(lines, "\n")
}

// print writes whole lines above the status line. It ignores errors, because a closed pipe must not end the run.
func (s *screen) print(text styledText) {
	if s.status == "" {
		_, _ = io.WriteString(s.w, string(text)+"\n")
		return
	}
	_, _ = io.WriteString(s.w, eraseLine+string(text)+"\n"+s.status)
}

func (s *screen) setStatus(text string) {
	if text != "" {
		text = wrapOff + string(s.styled(dim, text)) + wrapOn
	}
	if text != s.status {
		s.status = text
		_, _ = io.WriteString(s.w, eraseLine+text)
	}
}

// scheduleRedraw redraws the status, under the lock, until the screen is closed.
func (s *screen) scheduleRedraw(lock sync.Locker, status func() string) {
	if !s.showsStatus {
		return
	}
	time.AfterFunc(100*time.Millisecond, func() {
		lock.Lock()
		defer lock.Unlock()
		if s.showsStatus {
			s.setStatus(status())
			s.scheduleRedraw(lock, status)
		}
	})
}

func (s *screen) close() {
	s.setStatus("")
	s.showsStatus = false
}
