// Package page writes the HTML pages of runs, and holds the browser components
// that the Runs view and the live view share with them.
//
// A browser loads neither modules nor data from file:// addresses. So a page holds its
// module, styles and data, or else a Splitter puts the shared ones in classic scripts. The
// scripts and styles are bundled from the web folders: run make generate after changing them.
package page

import (
	"bufio"
	"crypto/rand"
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
type App struct {
	script, style, policy string
	// styleHash allows the style sheet in a policy.
	styleHash string
	// scriptTags is set in place of script and style, if they are in other files.
	scriptTags string
}

// NewApp returns the App for a bundled script and style sheet. Its
// Content-Security-Policy allows those two, by hash, and no others.
func NewApp(script, style string) App {
	styleHash := hashSource(style)
	return App{script: script, style: style, policy: policyFor(hashSource(script), styleHash), styleHash: styleHash}
}

func policyFor(scriptSource, styleSource string) string {
	return fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src 'self' file: data: blob:; "+
		"media-src 'self' file:; connect-src 'self'; base-uri 'none'; form-action 'none'", scriptSource, styleSource)
}

// loading returns the App for one page that loads these scripts. It allows them by a nonce, because a browser
// does not check the hash of a file on the disk.
func (a App) loading(scripts []Script) App {
	nonce := rand.Text()
	loading := App{policy: policyFor("'nonce-"+nonce+"'", a.styleHash)}
	for _, script := range scripts {
		loading.scriptTags += fmt.Sprintf("<script nonce=\"%s\" src=\"%s\"></script>\n", nonce, script.Name)
	}
	return loading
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
	style, scripts, needs := "", a.scriptTags, "JavaScript, and the file "+CodeScript+" beside it"
	if scripts == "" {
		style, scripts, needs = "<style>"+a.style+"</style>\n", `<script type="module">`+a.script+"</script>\n", "JavaScript"
	}
	fmt.Fprintf(out, `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="%s">
<title>%s</title>
<link rel="icon" href="%s">
%s</head>
<body>
<div id="app"><main class="plain-text">
<h1>%[2]s</h1>
`, a.policy, html.EscapeString(doc.Title), favicon, style)
	for _, text := range doc.FallbackText {
		fmt.Fprintf(out, "<pre>%s</pre>\n", html.EscapeString(text))
	}
	for _, link := range doc.FallbackLinks {
		fmt.Fprintf(out, "<p><a href=\"%s\">%s</a></p>\n", html.EscapeString(link.URL), html.EscapeString(link.Label))
	}
	fmt.Fprintf(out, "<p>The rest of this page needs %s.</p>\n</main></div>\n<script type=\"application/json\" id=\"data\">", needs)
	// The encoder escapes <, so no text can end the element.
	if err := json.NewEncoder(out).Encode(doc.Data); err != nil {
		return err
	}
	fmt.Fprintf(out, "</script>\n%s</body>\n</html>\n", scripts)
	return out.Flush()
}

// Serve writes a page as an HTTP response.
func (a App) Serve(w http.ResponseWriter, doc Document) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", a.policy+"; frame-ancestors 'none'")
	_ = a.Write(w, doc) // fails only if the browser has disconnected
}
