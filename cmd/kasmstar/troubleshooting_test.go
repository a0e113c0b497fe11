package main

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kasmstar/report"
)

const troubleshootingPage = "docs/troubleshooting.md"

var codeSpan = regexp.MustCompile("`([^`]+)`")

// quotedInColumn returns the code spans in each table column of the page that has this heading.
func quotedInColumn(t *testing.T, heading string) (quotes []string) {
	t.Helper()
	for block := range strings.SplitSeq(readCheckoutFile(t, troubleshootingPage), "\n\n") {
		rows := strings.Split(strings.TrimSpace(block), "\n")
		column := slices.Index(strings.Split(rows[0], "|"), " "+heading+" ")
		if column < 0 {
			continue
		}
		for _, row := range rows[2:] {
			for _, span := range codeSpan.FindAllStringSubmatch(strings.Split(row, "|")[column], -1) {
				quotes = append(quotes, span[1])
			}
		}
	}
	if quotes == nil {
		t.Fatalf("%s quotes nothing under %q", troubleshootingPage, heading)
	}
	return quotes
}

// joinedString returns the text of a string literal, or of literals joined by +. Any other operand becomes %s.
func joinedString(node ast.Node) string {
	if sum, is := node.(*ast.BinaryExpr); is && sum.Op == token.ADD {
		return joinedString(sum.X) + joinedString(sum.Y)
	}
	if text, is := stringOf(node); is {
		return text
	}
	return "%s"
}

// productStrings returns the product's Go strings, and the lines of the script that it injects into pages.
func productStrings(t *testing.T) (texts []string) {
	t.Helper()
	eachGoFile(t, "../..", func(_ *token.FileSet, file *ast.File) {
		ast.Inspect(file, func(node ast.Node) bool {
			if text := joinedString(node); text != "%s" {
				texts = append(texts, text)
			}
			return true
		})
	})
	code := regexp.MustCompile(`(?m)^\s*[^\s/*].*`) // not a comment
	for _, file := range sourcePaths(t) {
		if strings.HasPrefix(file, "backends/web/inject/js/") && strings.HasSuffix(file, ".js") {
			texts = append(texts, code.FindAllString(readCheckoutFile(t, file), -1)...)
		}
	}
	return texts
}

func TestTroubleshootingQuotesMessagesThatExist(t *testing.T) {
	texts, placeholder := productStrings(t), regexp.MustCompile(`<[a-z]+>`)
	for _, quote := range quotedInColumn(t, "Message") {
		message := regexp.MustCompile(placeholder.ReplaceAllString(regexp.QuoteMeta(quote), ".*"))
		if !slices.ContainsFunc(texts, message.MatchString) {
			t.Errorf("%s quotes a message that the product does not have: %s", troubleshootingPage, quote)
		}
	}
}

func TestTroubleshootingListsEveryWarningCode(t *testing.T) {
	var want []string
	for _, code := range report.WarningCodeNames() {
		want = append(want, "warning["+code+"]")
	}
	slices.Sort(want)
	if got := slices.Compact(slices.Sorted(slices.Values(quotedInColumn(t, "Code")))); !slices.Equal(got, want) {
		t.Errorf("%s lists the codes\n%v, want\n%v", troubleshootingPage, got, want)
	}
}
