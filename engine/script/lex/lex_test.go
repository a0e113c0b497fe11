package lex

import (
	"slices"
	"strings"
	"testing"
)

func TestTokensAndTheirPlaces(t *testing.T) {
	got := Split("é=r'\\'#'//=1.e3 # c\n'''\n''' \"a\n“")
	want := []Token{
		{Word, "é", 0, 1, 1, false}, {Operator, "=", 2, 1, 2, false}, {String, `r'\'#'`, 3, 1, 3, false},
		{Operator, "//=", 9, 1, 9, false}, {Number, "1.e3", 12, 1, 12, false}, {Comment, "# c", 17, 1, 17, false},
		{LineEnd, "\n", 20, 1, 20, false}, {String, "'''\n'''", 21, 2, 1, false}, {String, `"a`, 29, 3, 5, true},
		{LineEnd, "\n", 31, 3, 7, false}, {Stray, "“", 32, 4, 1, false},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func FuzzOnlyBlanksLieBetweenTokens(f *testing.F) {
	f.Add("x = f'a\\\n' + 0x1F \\\n .5 # c\n\xff\"\\")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for token := range Tokens(text) {
			if token.Text == "" || strings.Trim(text[end:token.Offset], " \t") != "" {
				t.Fatalf("text was lost before %v", token)
			}
			end = token.End()
		}
		if strings.Trim(text[end:], " \t") != "" {
			t.Fatalf("lost %q", text[end:])
		}
	})
}
