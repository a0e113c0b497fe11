package ui

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestPickIsShown(t *testing.T) {
	others := []string{"Small", "Extra Large", "C++", "XL", "特大"}
	for _, c := range []struct {
		option, before, now string // a bar separates the pieces of a text
		want                bool
	}{
		{"Large", "Small", "Large", true},
		{"Large", "Small", "Size: Large ▾", true},
		{"Large", "Large ▾", "Large ▾", true},
		{"Large", "Small", "Large|arrow_drop_down", true},
		{"Large", "Small", "Small, Large", true},
		{"Large", "Extra Large", "Extra Large|Large", true},
		{"Large", "Small", "La|rge", true},
		{"大", "", "尺寸大", true},
		{"", "Small", "", true},
		{"Large", "Small", "", false},
		{"Large", "Small", "Extra Large", false},
		{"Large", "Small", "Extra|Large", false},
		{"Large", "Small", "Larger", false},
		{"Large", "Small or Large?", "Small or Large?", false},
		{"Item 15", "", "Item 150", false},
		{"C", "", "C++", false},
		{"L", "", "X|L", false},
		{"大", "", "特大", false},
	} {
		got := NewPick(Plain(c.option), c.option, others).IsShown(strings.Split(c.before, "|"), strings.Split(c.now, "|"))
		if got != c.want {
			t.Errorf("%q, when %q became %q: got %v", c.option, c.before, c.now, got)
		}
	}
	pick := NewPick(Pattern{Regexp: regexp.MustCompile("Large")}, "Large, 3 left", others)
	if !pick.IsShown(nil, []string{"Large"}) || pick.IsShown(nil, []string{"Extra Large"}) {
		t.Error("a regular expression must accept a short form of its option, and no other option")
	}
}

func TestAControlShowsOnlyTheOptionThatItHolds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"Large", "Extra", "L", "X", "1", "15", "+", "大", "é"}
	for range 2000 {
		var options []string
		for len(options) < 5 {
			option := words[random.IntN(len(words))]
			for range random.IntN(3) {
				option += []string{"", " "}[random.IntN(2)] + words[random.IntN(len(words))]
			}
			if !slices.ContainsFunc(options, func(other string) bool { return withoutSpaces(other) == withoutSpaces(option) }) {
				options = append(options, option)
			}
		}
		pick, before := NewPick(Plain(options[0]), options[0], options), options[random.IntN(len(options))]
		for i, held := range options {
			if pick.IsShown([]string{before, "▾"}, []string{held, "▾"}) != (i == 0) {
				t.Fatalf("picked the first of %q, and %q became %q", options, before, held)
			}
		}
	}
}
