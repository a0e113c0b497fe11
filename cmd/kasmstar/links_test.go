package main

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock    = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode   = regexp.MustCompile("`[^`\n]*`")
	markdownLink = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor  = regexp.MustCompile(`[^\pL\pN _-]`)
	pageInSource = regexp.MustCompile(`\bdocs/[a-z-]+\.md(#[\w-]+)?`)
)

// anchorsOf returns the anchors that GitHub gives a page's headings.
func anchorsOf(page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}

func checkLink(t *testing.T, from, file, anchor string) {
	t.Helper()
	if _, err := fs.Stat(checkoutFS, file); err != nil {
		t.Errorf("%s links to %s, which does not exist", from, file)
	} else if anchor != "" && !slices.Contains(anchorsOf(readCheckoutFile(t, file)), anchor) {
		t.Errorf("%s links to #%s, which is no heading of %s", from, anchor, file)
	}
}

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	pages, err := fs.Glob(checkoutFS, "docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatal("found no pages", err)
	}
	linked := map[string]bool{}
	for _, page := range append(pages, "README.md") {
		prose := inlineCode.ReplaceAllString(codeBlock.ReplaceAllString(readCheckoutFile(t, page), ""), "")
		for _, link := range markdownLink.FindAllStringSubmatch(prose, -1) {
			if file, anchor, _ := strings.Cut(link[1], "#"); !strings.Contains(file, ":") {
				file = path.Join(path.Dir(page), cmp.Or(file, path.Base(page)))
				checkLink(t, page, file, anchor)
				linked[file] = linked[file] || page == "README.md"
			}
		}
	}
	for _, page := range pages {
		if !linked[page] {
			t.Errorf("README.md does not list %s", page)
		}
	}
}

func TestEveryPageThatTheSourceNamesExists(t *testing.T) {
	for _, source := range sourcePaths(t) {
		if !slices.Contains([]string{".go", ".star", ".yaml", ".yml"}, path.Ext(source)) || strings.HasSuffix(source, "_test.go") {
			continue
		}
		for _, link := range pageInSource.FindAllString(readCheckoutFile(t, source), -1) {
			file, anchor, _ := strings.Cut(link, "#")
			checkLink(t, source, file, anchor)
		}
	}
}
