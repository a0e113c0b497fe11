// Package page writes the HTML pages of runs, and holds the browser components
// that the Runs view and the live view share with them.
//
// A page is one file: its modules, styles and data are all inside it, because a
// browser loads neither modules nor data from file:// addresses. The scripts and
// styles are bundled from the web folders: run make generate after changing them.
package page

import (
	"bufio"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
)

const favicon = `data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E` +
	`%3Cpath fill='%231f5fd6' d='M8 .5l2.2 5 5.3.5-4 3.6 1.2 5.4L8 12.2 3.3 15l1.2-5.4-4-3.6 5.3-.5z'/%3E%3C/svg%3E`

// App is the script and the styles of one kind of page.
type App struct{ script, style, policy string }

// NewApp returns the App for a bundled script and style sheet. Its
// Content-Security-Policy allows those two, by hash, and no others.
func NewApp(script, style string) App {
	policy := fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src 'self' file: data: blob:; "+
		"media-src 'self' file:; connect-src 'self'; base-uri 'none'; form-action 'none'", hashSource(script), hashSource(style))
	return App{script: script, style: style, policy: policy}
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Document is the content of one page.
type Document struct {
	Title string
	// FallbackText is shown, one paragraph per item, where scripts are disabled.
	FallbackText []string
	// FallbackLinks are shown after FallbackText.
	FallbackLinks []Link
	// Data reaches the script as JSON.
	Data any
}

// Link is a URL with a label.
type Link struct {
	Label string `json:"label"`
	URL   string `json:"url"`
}

// Write writes a whole page.
func (a App) Write(w io.Writer, doc Document) error {
	out := bufio.NewWriterSize(w, 128<<10)
	fmt.Fprintf(out, `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="%s">
<title>%s</title>
<link rel="icon" href="%s">
<style>%s</style>
</head>
<body>
<div id="app"><main class="plain-text">
<h1>%[2]s</h1>
`, a.policy, html.EscapeString(doc.Title), favicon, a.style)
	for _, text := range doc.FallbackText {
		fmt.Fprintf(out, "<pre>%s</pre>\n", html.EscapeString(text))
	}
	for _, link := range doc.FallbackLinks {
		fmt.Fprintf(out, "<p><a href=\"%s\">%s</a></p>\n", html.EscapeString(link.URL), html.EscapeString(link.Label))
	}
	fmt.Fprint(out, "<p>The rest of this page needs JavaScript.</p>\n</main></div>\n<script type=\"application/json\" id=\"data\">")
	// The encoder escapes <, so no text can end the element.
	if err := json.NewEncoder(out).Encode(doc.Data); err != nil {
		return err
	}
	fmt.Fprintf(out, "</script>\n<script type=\"module\">%s</script>\n</body>\n</html>\n", a.script)
	return out.Flush()
}

// Serve writes a page as an HTTP response.
func (a App) Serve(w http.ResponseWriter, doc Document) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", a.policy+"; frame-ancestors 'none'")
	_ = a.Write(w, doc) // fails only if the browser has disconnected
}
