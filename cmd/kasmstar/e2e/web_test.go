package e2e

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"testing"

	"kasmstar/report"
)

// markup would add an element, and run a script, in a page that did not escape it.
const markup = `</script><img src=x onerror=console.log(1)>`

// drivePage opens one of kasmstar's own pages and runs a scenario on it. It then checks
// that the page's console is empty: a script error or a content security policy violation
// would show there. To keep the screenshots, name a folder in E2E_KEEP.
func drivePage(t *testing.T, page, script string) {
	t.Helper()
	viewer := newWorld(t)
	viewer.Names["PAGE"], viewer.Names["MARKUP"] = page, markup
	viewer.Env["KASM_RUNTIME_TIMING_WAIT"], viewer.Env["KASM_RUNTIME_TIMING_LAUNCH"] = "30s", "2m"
	// A live view's server stops when its run ends, which can fail the page's requests. It refuses a late command with 409.
	const loggedNothing = `expect_equal([line for line in web.console() ` +
		`if not ("net::ERR_" in line.text and ("/scenarios/" in line.text or "/events?" in line.text) or ` +
		`"409" in line.text and "?question=" in line.text)], [])`
	viewer.Run(report.Pass, "browse('$PAGE')\n"+dedent(script)+"\n"+loggedNothing, "--screen", "1440x900")
	if keep := os.Getenv("E2E_KEEP"); keep != "" {
		_ = os.CopyFS(keep+"/"+t.Name(), os.DirFS(viewer.Out))
	}
}

// announcedURL waits for a command to print where it serves its page.
func announcedURL(w *world, c *child) string {
	w.t.Helper()
	announcement := regexp.MustCompile(`(?m) view: (http://\S+/).*\n`)
	w.Await("the page's address", func() bool { return announcement.MatchString(c.Console.String()) || c.Ended() })
	found := announcement.FindStringSubmatch(c.Console.String())
	if found == nil {
		w.t.Fatalf("no page was served:\n%s", c.Console.String())
	}
	return found[1]
}

// send makes an HTTP request and reads the response. headers holds names and values in turn.
func send(t *testing.T, method, url string, body io.Reader, headers ...string) (status int, header http.Header, text string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, body)
	must(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host // net/http ignores this header
	}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, response.Header, string(read)
}
