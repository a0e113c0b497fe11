package cdp

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"golang.org/x/sys/unix"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

const (
	// maxFrameSide keeps the default viewport at its own size. A smaller frame costs the browser no less.
	maxFrameSide = 1280
	frameQuality = 75
	// framesAfterInput is how many frames are received before a page counts as animated, and its screencast stops.
	framesAfterInput = 6
	// frameInterval is a headless browser's. A frame's timestamp is when it is due on the screen, one interval after it was begun.
	frameInterval = time.Second / 60
	// maxFrameDelay is the longest that a frame is expected to take to arrive.
	maxFrameDelay = 2 * time.Second
)

// screencast implements ui.Screencast.
type screencast struct {
	session *wire.Session

	mu      sync.Mutex
	running bool
	// framesLeft counts down the frames that are drawn after the latest promise.
	framesLeft int
	latest     *castFrame
	promises   []*promise
}

// castFrame is one picture of a screencast.
type castFrame struct {
	Data      []byte `json:"data"`
	SessionID int64  `json:"sessionId"`
	Metadata  struct {
		Width  float64 `json:"deviceWidth"`
		Height float64 `json:"deviceHeight"`
		Scale  float64 `json:"pageScaleFactor"`
		Due    float64 `json:"monotonicTimestamp"`
	} `json:"metadata"`
	drawn time.Time
}

// promise holds the last frame that was drawn before a time, of those that have arrived.
type promise struct {
	before time.Time
	frame  *castFrame
}

// cdproto would convert the timestamp by an estimate of the boot time, which is too coarse.
var frameEvent = cdp.Event[castFrame]{Method: page.ScreencastFrame.Method}

// Start implements ui.Screencast.
func (s *screencast) Start() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.framesLeft = framesAfterInput
	if s.running {
		return true
	}
	s.running, s.latest = true, nil
	send(s.session, page.StartScreencast, page.StartScreencastParams{
		Format: page.StartScreencastFormatJpeg, Quality: new(int64(frameQuality)), MaxWidth: maxFrameSide, MaxHeight: maxFrameSide,
	})
	return false
}

// Stop implements ui.Screencast.
func (s *screencast) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.framesLeft = 0
}

// Cancel implements ui.Screencast.
func (s *screencast) Cancel() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.end()
}

// Frame implements ui.Screencast.
func (s *screencast) Frame() ui.DeferredPicture {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &promise{before: time.Now(), frame: s.latest}
	s.promises = slices.DeleteFunc(s.promises, func(old *promise) bool { return time.Since(old.before) > maxFrameDelay })
	s.promises = append(s.promises, p)
	return func() (*image.RGBA, time.Time) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if p.frame == nil {
			return nil, p.before
		}
		return p.frame.decode(), p.frame.drawn
	}
}

// receive takes a frame. Frames may arrive out of order.
func (s *screencast) receive(f castFrame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.running {
		return
	}
	f.drawn = f.whenDrawn()
	isAwaited := false
	for _, p := range s.promises {
		if f.drawn.Before(p.before) && (p.frame == nil || p.frame.drawn.Before(f.drawn)) {
			p.frame, isAwaited = &f, true
		}
	}
	if s.latest == nil || s.latest.drawn.Before(f.drawn) {
		s.latest = &f
	}
	send(s.session, page.ScreencastFrameAck, page.ScreencastFrameAckParams{SessionID: f.SessionID})
	if isAwaited {
		return
	}
	if s.framesLeft--; s.framesLeft < 0 {
		s.end()
	}
}

// end stops the browser's frames. The caller holds the lock.
func (s *screencast) end() {
	if s.running {
		s.running, s.latest = false, nil
		send(s.session, page.StopScreencast, cdp.Empty{})
	}
}

// whenDrawn falls back to the time of arrival for a browser that gives no timestamp, or runs by another machine's clock.
// That is later, so the frame is never taken for one from before an input that it shows.
func (f *castFrame) whenDrawn() time.Time {
	var clock unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &clock) // every Linux has this clock
	now := time.Now()
	age := time.Duration(clock.Nano()) - time.Duration(f.Metadata.Due*float64(time.Second)) + frameInterval
	if age < 0 || age > maxFrameDelay {
		return now
	}
	return now.Add(-age)
}

// decode enlarges the frame to one pixel for each CSS pixel. It returns nil for a zoomed page, and for a frame that was
// drawn as the viewport changed size.
func (f *castFrame) decode() *image.RGBA {
	const maxSkewPixels = 2
	small, err := jpeg.Decode(bytes.NewReader(f.Data))
	width, height := f.Metadata.Width, f.Metadata.Height
	if err != nil || f.Metadata.Scale != 1 || width < 1 || height < 1 {
		return nil
	}
	if size := small.Bounds().Size(); math.Abs(float64(size.X)*height-float64(size.Y)*width) > maxSkewPixels*max(width, height) {
		return nil
	}
	picture := image.NewRGBA(image.Rect(0, 0, int(math.Round(width)), int(math.Round(height))))
	driver.DrawScaled(picture, picture.Rect, small)
	return picture
}
