package main

import (
	"encoding/json"
	"fmt"
	"io"

	"kasmstar/engine/script"
	"kasmstar/report/format"
)

func printJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func printNotes(w io.Writer, notes ...string) {
	for _, note := range notes {
		fmt.Fprintln(w, "note:", format.Printable(note))
	}
}

func printProblems(w io.Writer, problems script.Problems) int {
	if len(problems) > 0 {
		fmt.Fprintln(w, format.Printable(problems.Error()))
	}
	return len(problems)
}

func countNoun(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
