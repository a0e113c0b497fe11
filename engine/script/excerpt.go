package script

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode/utf8"
)

// Excerpt is the part of a large suite that one of its tests needs. Each test has a process of its own, so without
// excerpts the time to parse and check a suite would grow with the square of its tests.
type Excerpt struct {
	// Digest is that of the whole text, to which Spans refers.
	Digest string
	Spans  []Span
	// Secrets and Members are what File.Secrets and File.UsesMember find in the whole text.
	Secrets, Members []string
	// CutAt is the line of the test's declaration if its cases are cut down to its own, and otherwise 0.
	CutAt int32
}

// Span is a range of bytes.
type Span struct{ From, To int }

func digestOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// cut blanks the text outside the spans. What is left keeps its line and column.
func (e *Excerpt) cut(text string) string {
	var kept strings.Builder
	at := 0
	for _, span := range e.Spans {
		gap := text[at:span.From]
		kept.WriteString(strings.Repeat("\n", strings.Count(gap, "\n")))
		kept.WriteString(strings.Repeat(" ", utf8.RuneCountInString(gap[strings.LastIndexByte(gap, '\n')+1:])))
		kept.WriteString(text[span.From:span.To])
		at = span.To
	}
	return kept.String()
}

// OpenExcerpt is like Open, but parses and checks only an excerpt of the file. It takes the whole file if excerpt is nil,
// if that has been read already or has changed, and if the excerpt is not valid by itself.
func (l *Loader) OpenExcerpt(path string, excerpt *Excerpt) (*File, error) {
	if excerpt != nil {
		l.readExcerpt(path, excerpt)
	}
	return l.Open(path)
}

func (l *Loader) readExcerpt(path string, excerpt *Excerpt) {
	l.mu.Lock()
	defer l.mu.Unlock()
	id := canonicalPath(path)
	if l.byPath[id] != nil {
		return
	}
	data, err := l.readContent(path, id)
	text, problems := Decode(path, data)
	if err != nil || problems != nil || digestOf(text) != excerpt.Digest {
		return
	}
	file := &File{Path: path, loader: l, excerpt: excerpt, wholeText: text}
	l.byPath[id], l.byName[path] = file, file
	if l.analyse(file, []byte(excerpt.cut(text)), nil); len(file.problems) > 0 {
		delete(l.byPath, id)
	}
}

// IsExcerpt reports whether the file is only an excerpt.
func (f *File) IsExcerpt() bool { return f.excerpt != nil }

// Whole returns the file that f is an excerpt of, or else f.
func (f *File) Whole() *File {
	if f.excerpt == nil {
		return f
	}
	f.loader.mu.Lock()
	defer f.loader.mu.Unlock()
	whole := &File{Path: f.Path, loader: f.loader}
	f.loader.analyse(whole, []byte(f.wholeText), nil)
	return whole
}
