package tree

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestSpinButtonsNumberIsReadInAnyNotation(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	notations := [][2]string{{".", ""}, {",", ""}, {".", ","}, {",", "."}, {",", "\u202f"}, {".", "’"}}
	lastGroup := regexp.MustCompile(`^(-?\d+)(\d{3})`)
	for range 2000 {
		signs, decimals := notations[random.IntN(len(notations))], 1+random.IntN(3)
		plain := strconv.FormatFloat((random.Float64()-0.3)*float64(random.IntN(3_000_000)+1)/100, 'f', decimals, 64)
		number, _ := strconv.ParseFloat(plain, 64)
		whole, fraction, _ := strings.Cut(plain, ".")
		text := []string{"", "€ ", "No. "}[random.IntN(3)] + lastGroup.ReplaceAllString(whole, "${1}"+signs[1]+"${2}") +
			signs[0] + fraction + []string{"", " m2", "%"}[random.IntN(3)]
		spin, tree := &Node{Number: number}, &Tree{Notations: map[Ref]Notation{}}
		got, err := strconv.ParseFloat(tree.spinValue(spin, text), 64)
		notation, _ := tree.NotationOf(spin)
		if err != nil || got != number || notation.Point != signs[0] {
			t.Fatalf("%q was read as %v with the point %q, want %v", text, got, notation.Point, number)
		}
		// A text that the app has not taken yet is read in the same notation.
		if typed := tree.spinValue(spin, notation.Write(98765.125)); typed != "98765.125" {
			t.Fatalf("after %q, 98765.125 was read as %s", text, typed)
		}
	}
}
