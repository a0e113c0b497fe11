package page

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"

	"kasmstar/report"
)

// The scripts of a split page, which lie beside it.
const (
	CodeScript   = FileName + ".js"
	SourceScript = TestCaseFile + ".js"
)

// maxInlineSourceBytes is a disk block: a shorter source takes no less room in a file of its own.
const maxInlineSourceBytes = 4 << 10

// Script is a file that a split page loads.
type Script struct{ Name, Text string }

// Splitter writes scenarios' pages without the parts that many of them share. It is safe for concurrent use.
type Splitter struct{ code func() Script }

// NewSplitter returns a Splitter for pages that list these builtins.
func NewSplitter(functions []Function) *Splitter {
	return &Splitter{sync.OnceValue(func() Script {
		// The bundle is a module with no imports. A page on the disk can load only a classic script.
		const format = "\"use strict\";\n%sdocument.head.append(Object.assign(document.createElement(\"style\"), {textContent: %s}));\n" +
			"(() => {\n%s})();\n"
		return Script{CodeScript, fmt.Sprintf(format, shareAs("functions", functions), literal(reportStyle), reportScript)}
	})}
}

// shareAs returns a statement that gives report.js a value.
func shareAs[T any](name string, value T) string {
	return fmt.Sprintf("(globalThis.kasmstarShared ??= {}).%s = %s;\n", name, literal(value))
}

func literal[T any](value T) []byte {
	encoded, _ := json.Marshal(value) // it is only given text
	return encoded
}

// WriteReport is like the function of that name. It returns the scripts that must be put beside the page.
func (s *Splitter) WriteReport(w io.Writer, dir string, r *report.Report, extras Extras) ([]Script, error) {
	var scripts []Script
	files := ListFiles(dir)
	if i := slices.IndexFunc(files, func(f File) bool { return f.Path == TestCaseFile && len(f.Text) > maxInlineSourceBytes }); i >= 0 {
		scripts, files[i].Text = append(scripts, Script{SourceScript, shareAs("source", files[i].Text)}), ""
	}
	scripts, extras.Functions = append(scripts, s.code()), nil
	return scripts, reportApp().loading(scripts).Write(w, reportDocument(dir, files, r, extras))
}
