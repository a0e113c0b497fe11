package pixels

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"kasmstar/backends/model"
	"kasmstar/report"
)

// summarizeAudit fills in an audit's distances and totals.
func summarizeAudit(audit *report.GroundingAudit, screen image.Point, convention model.Convention) {
	var dx, dy, distances, latencies []float64
	for i := range audit.Samples {
		s := &audit.Samples[i]
		latencies = append(latencies, float64(s.LatencyMS))
		if !s.Found {
			continue
		}
		x, y := float64(s.PredX-(s.X+s.W/2)), float64(s.PredY-(s.Y+s.H/2))
		s.InBBox, s.DistPx = inBox(*s, float64(s.PredX), float64(s.PredY)), roundToTenth(math.Hypot(x, y))
		dx, dy, distances = append(dx, x), append(dy, y), append(distances, s.DistPx)
	}
	audit.Attempted, audit.Found = len(audit.Samples), len(distances)
	audit.MedianPx, audit.P90Px, audit.MedianMS = quantile(distances, 0.5), quantile(distances, 0.9), quantile(latencies, 0.5)
	audit.MeanDX, audit.StdevDX = meanAndStdDev(dx)
	audit.MeanDY, audit.StdevDY = meanAndStdDev(dy)
	audit.InBBox = countHits(audit.Samples, func(x, y float64) (float64, float64) { return x, y })
	audit.InBBoxCorrected = countHits(audit.Samples, func(x, y float64) (float64, float64) { return x - audit.MeanDX, y - audit.MeanDY })
	audit.Systematic = describeSystematicError(audit, screen, convention)
}

func inBox(s report.AuditSample, x, y float64) bool {
	return x >= float64(s.X) && x < float64(s.X+s.W) && y >= float64(s.Y) && y < float64(s.Y+s.H)
}

// countHits counts the answers that fall inside their boxes once correct has been applied to them.
func countHits(samples []report.AuditSample, correct func(x, y float64) (float64, float64)) int {
	count := 0
	for _, s := range samples {
		if x, y := correct(float64(s.PredX), float64(s.PredY)); s.Found && inBox(s, x, y) {
			count++
		}
	}
	return count
}

func quantile(values []float64, fraction float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted, at := slices.Sorted(slices.Values(values)), fraction*float64(len(values)-1)
	below, above := sorted[int(at)], sorted[int(math.Ceil(at))]
	return roundToTenth(below + (above-below)*(at-math.Floor(at)))
}

func meanAndStdDev(values []float64) (mean, variance float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	for _, value := range values {
		variance += (value - mean) * (value - mean) / float64(len(values))
	}
	return roundToTenth(mean), roundToTenth(math.Sqrt(variance))
}

// describeSystematicError looks for a change of coordinates under which most answers would hit, when at least half of them
// miss. It returns a description of that change, or else of many answers being off the screen, or "".
func describeSystematicError(audit *report.GroundingAudit, screen image.Point, convention model.Convention) string {
	w, h := float64(screen.X), float64(screen.Y)
	// Multiplying a position in screen pixels by perX and perY gives the numbers that the model answered.
	sent := convention.SentSize(screen)
	perX, perY := float64(sent.X)/w, float64(sent.Y)/h
	if convention.Scale != 0 {
		perX, perY = float64(convention.Scale)/w, float64(convention.Scale)/h
	}
	best, note := audit.InBBox, ""
	consider := func(count int, what string) {
		if count > best && count >= audit.InBBox+2 && 2*count > audit.Found && 2*audit.InBBox <= audit.Found {
			best, note = count, fmt.Sprintf("%d of %d answers would hit if %s", count, audit.Found, what)
		}
	}
	for _, other := range model.Conventions() {
		size := other.SentSize(screen)
		if other.Scale != 0 {
			size = image.Pt(other.Scale, other.Scale)
		}
		consider(countHits(audit.Samples, func(x, y float64) (float64, float64) {
			return x * perX * w / float64(size.X), y * perY * h / float64(size.Y)
		}), "model.answer_convention were "+other.Name)
	}
	swapAxes := func(x, y float64) (float64, float64) { return y * perY / perX, x * perX / perY }
	consider(countHits(audit.Samples, swapAxes), "x and y were swapped")
	consider(audit.InBBoxCorrected,
		fmt.Sprintf("moved by %.0f,%.0f: the model's frame of reference is offset", -audit.MeanDX, -audit.MeanDY))
	outside := 0
	for _, s := range audit.Samples {
		if strings.Contains(s.Note, "off the screen") {
			outside++
		}
	}
	if note == "" && 3*outside >= audit.Attempted && outside > 0 {
		note = fmt.Sprintf("%d of %d answers are off the screen: model.answer_convention is probably wrong", outside, audit.Attempted)
	}
	return note
}
