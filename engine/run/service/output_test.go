package service

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"kasmstar/report/redact"
)

func TestTheReadyTextIsFoundHoweverTheOutputIsCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		finder, found := textFinder{wanted: "ready in"}, 0
		text := []byte("ready\n in a moment\n\x1b[32mready\x1b[39m in")
		for chunk := range slices.Chunk(text, rapid.IntRange(1, len(text)).Draw(t, "size")) {
			if found > 0 {
				t.Fatal("it was found before its end")
			}
			if finder.foundIn(chunk) {
				found++
			}
		}
		if found != 1 {
			t.Fatal("it was not found")
		}
	})
}

func TestNoCutOfTheOutputShowsAPartOfASecret(t *testing.T) {
	const text = "aaa QWERTYUIOP bbb"
	redactor, start := redact.New(), time.Now()
	redactor.Add("QWERTYUIOP")
	var o output
	for i := range len(text) {
		o.add([]byte{text[i]}, start.Add(time.Duration(i)*time.Second))
	}
	for i := range len(text) {
		byTime, bySize := o.since(start.Add(time.Duration(i)*time.Second), 100, redactor), o.since(start, len(text)-i, redactor)
		if byTime != bySize || strings.ContainsAny(byTime, "QWERTYUIOP") || !strings.HasSuffix(byTime, text[max(i, 14):]) {
			t.Errorf("from byte %d: got %q by time and %q by size", i, byTime, bySize)
		}
	}
}

func TestEndlessOutputKeepsItsEnd(t *testing.T) {
	var o output
	start, chunk := time.Now(), []byte(strings.Repeat("x", 1<<20))
	for i := range 40 {
		o.add(chunk, start.Add(time.Duration(i)*time.Second))
	}
	o.add([]byte("end"), start.Add(time.Hour))
	if len(o.data) > 2*MaxLogBytes || len(o.marks) > 20 {
		t.Errorf("it keeps %d bytes and %d marks", len(o.data), len(o.marks))
	}
	if early, late := o.since(start, 5, nil), o.since(start.Add(time.Minute), 5, nil); early != "xxend" || late != "end" {
		t.Errorf("got %q since the start, and %q since later", early, late)
	}
}
