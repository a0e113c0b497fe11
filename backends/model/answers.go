package model

import (
	"encoding/json"
	"errors"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// objectsIn yields the outermost JSON objects in a text, ignoring any prose, code fences or lists around them.
func objectsIn(text string) iter.Seq[object] {
	// Each opening brace may start a scan to the end of the text, so the number of attempts is limited.
	const maxAttempts = 200
	return func(yield func(object) bool) {
		for range maxAttempts {
			start := strings.IndexByte(text, '{')
			if start < 0 {
				return
			}
			var fields object
			decoder := json.NewDecoder(strings.NewReader(text[start:]))
			if decoder.Decode(&fields) != nil {
				text = text[start+1:]
				continue
			}
			if !yield(fields) {
				return
			}
			text = text[start+int(decoder.InputOffset()):]
		}
	}
}

// opensWithObject reports whether a text starts with a whole JSON object, after any code fence.
func opensWithObject(text string) bool {
	before, rest, _ := strings.Cut(text, "{")
	before = strings.Trim(before, "` \n")
	return (before == "" || before == "json") && json.NewDecoder(strings.NewReader("{"+rest)).Decode(new(object)) == nil
}

// parseBool reads a boolean, including "yes" and "no".
func parseBool(value string) (is, ok bool) {
	switch strings.ToLower(strings.Trim(value, "\" .\n")) {
	case "true", "yes":
		return true, true
	case "false", "no":
		return false, true
	}
	return false, false
}

// objectWithBool returns the last object that gives a key a boolean value. If two objects disagree, ok is false.
func objectWithBool(text, key string) (fields object, is, ok bool) {
	for candidate := range objectsIn(text) {
		value, given := parseBool(string(candidate[key]))
		if given && ok && value != is {
			return nil, false, false
		}
		if given {
			fields, is, ok = candidate, value, true
		}
	}
	return fields, is, ok
}

// position is a point in the model's coordinates.
type position struct{ x, y float64 }

var errAbsent = errors.New("the model does not see it")

// molmoAbsent is the answer that Molmo and Molmo 2 are trained to give for something that is not in the image.
const molmoAbsent = "There are none."

// positionIn reads the one position in an answer, in any family's syntax.
func positionIn(text string, yFirst bool) (position, error) {
	if text == molmoAbsent {
		return position{}, errAbsent
	}
	var positions []position
	for fields := range objectsIn(text) {
		if found, ok := parseBool(string(fields["found"])); ok && !found {
			return position{}, errAbsent
		}
		if at, ok := positionOf(fields, yFirst); ok {
			positions = append(positions, at)
		}
	}
	if len(positions) == 0 {
		positions = molmo2Positions(text)
	}
	if len(positions) == 0 {
		positions = positionsInProse(text, yFirst)
	}
	switch positions = slices.Compact(positions); len(positions) {
	case 0:
		return position{}, errors.New("the answer has no position")
	case 1:
		return positions[0], nil
	default:
		return position{}, errors.New("the answer has several positions")
	}
}

func positionOf(fields object, yFirst bool) (position, bool) {
	x, errX := strconv.ParseFloat(strings.Trim(string(fields["x"]), `"`), 64)
	y, errY := strconv.ParseFloat(strings.Trim(string(fields["y"]), `"`), 64)
	if errX == nil && errY == nil && !math.IsNaN(x+y) {
		return position{x, y}, true
	}
	// Qwen sometimes puts both numbers under "x".
	for _, key := range []string{"point_2d", "point", "coordinate", "bbox_2d", "box_2d", "bbox", "x"} {
		var numbers []float64
		if json.Unmarshal(fields[key], &numbers) == nil {
			return centre(numbers, yFirst && key != "x" || key == "box_2d")
		}
	}
	return position{}, false
}

// centre reads two numbers as a point, and four as a box.
func centre(n []float64, yFirst bool) (position, bool) {
	var at position
	switch len(n) {
	case 2:
		at = position{n[0], n[1]}
	case 4:
		at = position{(n[0] + n[2]) / 2, (n[1] + n[3]) / 2}
	default:
		return at, false
	}
	if yFirst {
		at.x, at.y = at.y, at.x
	}
	return at, true
}

const number = `-?\d+(?:\.\d+)?`

var (
	numberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(number) })
	molmo2Tag     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<points\b[^>]*\scoords="([^"]*)"`) })
	// Each syntax captures the part that holds its numbers. None matches bare numbers in a sentence, because "nothing
	// at (10, 20)" is not a position.
	syntaxes = sync.OnceValue(func() []*regexp.Regexp {
		const numbers = `([-\d.,\s()\[\]]+)`
		return []*regexp.Regexp{
			regexp.MustCompile(`<point (x="` + number + `" y="` + number + `")`),
			regexp.MustCompile(`(?:<point>|<bbox>|<\|box_start\|>)` + numbers + `<`),
			regexp.MustCompile(`(?:start_box|point)=['"]` + numbers + `['"]`),
			regexp.MustCompile(`(?i)\bclick\(((?:x=)?` + number + `,\s*(?:y=)?` + number + `)\)`),
			regexp.MustCompile(`^([(\[]` + numbers + `[)\]])\.?$`),
		}
	})
)

func positionsInProse(text string, yFirst bool) []position {
	for _, syntax := range syntaxes() {
		var positions []position
		for _, match := range syntax.FindAllStringSubmatch(text, -1) {
			if at, ok := centre(numbersIn(match[1]), yFirst && !strings.Contains(match[1], "x")); ok {
				positions = append(positions, at)
			}
		}
		if len(positions) > 0 {
			return positions
		}
	}
	return nil
}

// molmo2Positions reads Molmo 2's tags. Their coords hold the image's number, and then an id, an x and a y for each point.
func molmo2Positions(text string) (positions []position) {
	for _, match := range molmo2Tag().FindAllStringSubmatch(text, -1) {
		numbers := numbersIn(match[1])
		if len(numbers)%3 != 1 {
			return nil
		}
		for point := range slices.Chunk(numbers[1:], 3) {
			positions = append(positions, position{point[1], point[2]})
		}
	}
	return positions
}

func numbersIn(text string) (numbers []float64) {
	for _, digits := range numberPattern().FindAllString(text, -1) {
		n, _ := strconv.ParseFloat(digits, 64)
		numbers = append(numbers, n)
	}
	return numbers
}
