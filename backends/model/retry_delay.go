package model

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// retryAfter returns the delay that a response's headers ask for, or nil.
func retryAfter(header http.Header) *time.Duration {
	number := func(name string, unit time.Duration) *time.Duration {
		n, err := strconv.ParseFloat(strings.TrimSpace(header.Get(name)), 64)
		if err != nil || n < 0 || math.IsNaN(n) {
			return nil
		}
		return new(time.Duration(min(n*float64(unit), float64(time.Hour))))
	}
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return new(max(0, time.Until(when)))
	}
	return cmp.Or(number("Retry-After-Ms", time.Millisecond), number("Retry-After", time.Second))
}

// readDetails reads the details of a Google API error. Gemini gives its retry delay there, and sends no header.
func (e *Error) readDetails(encoded json.RawMessage) {
	var details []struct {
		RetryDelay string
		Violations []struct{ QuotaID string }
	}
	_ = json.Unmarshal(encoded, &details) // other servers' details have other shapes
	for _, detail := range details {
		e.retryAfter = cmp.Or(e.retryAfter, parseDelay(detail.RetryDelay))
		for _, violation := range detail.Violations {
			// A daily quota lasts for hours, whatever delay comes with it.
			e.final = e.final || strings.Contains(violation.QuotaID, "PerDay")
		}
	}
}

// delayInMessage returns the delay in a message such as "Please retry in 26.6s", or nil. A proxy may pass on nothing else.
func delayInMessage(message string) *time.Duration {
	if match := regexp.MustCompile(`(?i)(?:retry|try again) in ((?:[\d.]+(?:ms|h|m|s))+)\b`).FindStringSubmatch(message); match != nil {
		return parseDelay(match[1])
	}
	return nil
}

func parseDelay(text string) *time.Duration {
	if delay, err := time.ParseDuration(text); err == nil && delay >= 0 {
		return &delay
	}
	return nil
}
