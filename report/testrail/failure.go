package testrail

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"kasmstar/report"
)

var errNotTestRail = errors.New("did not come from TestRail's API: check testrail.url")

// statusError is an answer other than 200.
type statusError struct {
	status     int
	retryAfter string
	text       string
}

func (e *statusError) Error() string { return e.text }

func (c *Client) newStatusError(method string, response *http.Response, reply []byte) error {
	var decoded struct {
		Error string `json:"error"`
	}
	if json.Unmarshal(reply, &decoded) != nil || decoded.Error == "" {
		decoded.Error = http.StatusText(response.StatusCode)
	}
	advice := map[int]string{
		http.StatusUnauthorized: " (check testrail.user and testrail.api_key)",
		http.StatusConflict:     " (TestRail Cloud answers 409 during its daily maintenance: export again later)",
	}[response.StatusCode]
	message := report.Shorten(strings.ReplaceAll(decoded.Error, c.key, "[redacted]"), 500)
	return &statusError{
		response.StatusCode, response.Header.Get("Retry-After"),
		fmt.Sprintf("TestRail answered %s with %d: %s%s", method, response.StatusCode, message, advice),
	}
}

func statusIn(err error) int {
	if answer, ok := errors.AsType[*statusError](err); ok {
		return answer.status
	}
	return 0
}

// isBusy reports whether a status says that TestRail did not look at the request, and will later.
func isBusy(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusConflict
}

// isRefusal reports whether the server will not do what was asked, however often it is asked.
func isRefusal(err error) bool {
	status := statusIn(err)
	return errors.Is(err, errNotTestRail) || status > 0 && status < http.StatusInternalServerError && !isBusy(status)
}

// effect is what a failure says about its request.
type effect int

const (
	didNothing effect = iota
	// hasEnded is for a request that may have stored some of its results, and will store no more.
	hasEnded
	// mayStillRun is for a request whose answer was lost, or came from a gateway that stopped waiting.
	mayStillRun
)

func effectOf(err error) effect {
	network, _ := errors.AsType[*net.OpError](err)
	switch status := statusIn(err); {
	case isBusy(status) || network != nil && network.Op == "dial":
		return didNothing
	case isRefusal(err) || status == http.StatusInternalServerError || status == http.StatusServiceUnavailable:
		return hasEnded
	}
	return mayStillRun
}

// pauseToRetry waits before the next attempt. It returns the failure if there is to be none.
func (c *Client) pauseToRetry(ctx context.Context, failure error, attempt int) error {
	answer, answered := errors.AsType[*statusError](failure)
	if !answered || isRefusal(failure) || attempt == maxAttempts {
		return failure
	}
	wait := time.Second << (attempt - 1)
	if seconds, err := strconv.ParseFloat(answer.retryAfter, 64); err == nil && seconds >= 0 {
		wait = time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	if wait > maxRetryDelay {
		return failure
	}
	return c.sleep(ctx, wait)
}
