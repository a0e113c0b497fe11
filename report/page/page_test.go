package page

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"kasmstar/report"
)

func writeFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnyTextStaysText(t *testing.T) {
	dir := t.TempDir()
	render := func(text string) string {
		r := &report.Report{
			Verdict: report.AppFailed, Reasons: []string{text}, Run: report.Run{Name: text}, Steps: []report.Row{{Action: text}},
		}
		var page strings.Builder
		if err := reportApp().Write(&page, reportDocument(t.TempDir(), ListFiles(dir), r, Extras{})); err != nil {
			t.Fatal(err)
		}
		return page.String()
	}
	tags := strings.Count(render("plain"), "<")
	awkward := rapid.SampledFrom([]string{"</script>", "<!--", "<script>", "</title>", `"`, "&amp;", "\u2028", "%s"})
	pieces := rapid.OneOf(awkward, rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		page := render(text)
		if got := strings.Count(page, "<"); got != tags {
			t.Fatalf("the page has %d angle brackets, and %d with plain text", got, tags)
		}
		_, rest, _ := strings.Cut(page, `id="data">`)
		data, _, _ := strings.Cut(rest, "</script>")
		var back struct{ Report report.Report }
		if err := json.Unmarshal([]byte(data), &back); err != nil || back.Report.Steps[0].Action != text {
			t.Fatalf("the page holds %s (%v)", data, err)
		}
	})
}

func TestPagesReferToNoNetworkURL(t *testing.T) {
	for _, app := range []App{reportApp(), indexApp()} {
		for _, address := range regexp.MustCompile(`https?://[\w./]+`).FindAllString(app.script+app.style, -1) {
			if address != "http://www.w3.org/2000/svg" {
				t.Errorf("a page names %s", address)
			}
		}
	}
}

func TestOnlyTheRuntimesOwnTextIsCopiedIntoThePage(t *testing.T) {
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"logs/app.tail": "started", "files/download.txt": "private", "logs/theirs.log": "private",
		"logs/huge.tail": strings.Repeat("x", LongestPreview+1)})
	got, _ := json.Marshal(ListFiles(dir))
	want := `[{"path":"files/download.txt","bytes":7},{"path":"logs/app.tail","bytes":7,"text":"started"},` +
		`{"path":"logs/huge.tail","bytes":131073},{"path":"logs/theirs.log","bytes":7}]`
	if string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestServedFilesAreInertAndStayInTheirFolder(t *testing.T) {
	top := t.TempDir()
	writeFiles(t, top, map[string]string{
		"beside.txt": "x", "run/a.html": "<p>", "run/a.SVG": "<svg>", "run/a.png": "<p>", "run/DONE": "<p>", "run/logs/a.tail": "x",
	})
	if err := os.Symlink("../beside.txt", filepath.Join(top, "run", "link.txt")); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"a.html": "application/octet-stream", "a.SVG": "application/octet-stream", "a.png": "image/png", "DONE": plainText,
		"../beside.txt": "", "link.txt": "", "logs": "",
	} {
		response := httptest.NewRecorder()
		ServeFile(response, httptest.NewRequest("GET", "/", nil), filepath.Join(top, "run"), name)
		if want == "" && response.Code != http.StatusNotFound || want != "" && response.Header().Get("Content-Type") != want {
			t.Errorf("%s: got %d with %v, want %q", name, response.Code, response.Header(), want)
		}
	}
}

func BenchmarkWriteReport(b *testing.B) {
	dir := b.TempDir()
	r := &report.Report{Verdict: report.Pass, Steps: make([]report.Row, 20)}
	for b.Loop() {
		if err := WriteReport(io.Discard, dir, r, Extras{}); err != nil {
			b.Fatal(err)
		}
	}
}
