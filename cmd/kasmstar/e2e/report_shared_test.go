package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kasmstar/report"
)

func TestPagesShareTheirCodeAndOpenWhenCopiedAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Names["MARKUP"] = markup
	w.Write("s.star", "# $MARKUP é\n"+strings.Repeat("# a long file\n", 400)+
		"test(lambda n: expect(n < 3), name = 'n', cases = [1, 2, 3])\n")
	w.RunPaths(report.AppFailed, "s.star")
	merged := w.Path("merged")
	code, _ := w.CLI("merge", w.Out, "--out", merged)
	same(t, "the exit code of merge", code, 1)

	for _, out := range []string{w.Out, merged} {
		stat := func(name string) os.FileInfo {
			info, err := os.Lstat(filepath.Join(out, name))
			must(t, err)
			return info
		}
		for _, name := range []string{"report.html.js", "test-case.txt", "test-case.txt.js"} {
			same(t, name+" is stored once", os.SameFile(stat("s.n-1/"+name), stat("s.n-2/"+name)), true)
		}
		same(t, "the page is under 16 KiB", stat("s.n-2/report.html").Size() < 16<<10, true)
	}

	must(t, os.CopyFS(w.Path("copy"), os.DirFS(filepath.Join(merged, "s.n-2"))))
	w.WriteBytes("failed.html", []byte(readText(t, filepath.Join(merged, "s.n-3", "report.html"))))
	w.WriteBytes("passed.html", []byte(readText(t, filepath.Join(merged, "s.n-2", "report.html"))))
	must(t, os.RemoveAll(merged))
	drivePage(t, "file://"+w.Path("copy/report.html"), `
		expect(by.role("heading", re.compile("pass .*s.n-2")))
		expect_equal(web.eval("getComputedStyle(document.querySelector('.meta')).display"), "flex")
		click(by.role("tab", "Task"))
		expect(by.role("tabpanel"), contains = "# $MARKUP é")
		click(by.role("tab", "Functions"))
		expect(by.role("tabpanel"), contains = "Locators")
		web.navigate("file://`+w.Path("failed.html")+`")
		expect(by.role("region", "Reasons"), contains = "s.star:402")
	`)
	has(t, w.Read("passed.html"), "<h1>pass", "the file report.html.js beside it")

	w.Write("other.star", "expect(True)")
	w.RunPaths(report.Pass, "other.star")
	same(t, "an earlier run's folder is left", w.Exists("out/s.n-1"), false)
}
