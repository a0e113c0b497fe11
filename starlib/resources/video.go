package resources

import (
	"context"
	"fmt"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/video"
	"kasmstar/backends/vision"
	"kasmstar/engine"
)

const (
	// frameGap gives at most ten frames a second.
	frameGap = 100 * time.Millisecond
	// poll catches a change of the current app, and what a page repaints unannounced.
	poll = 400 * time.Millisecond
	// capturePatience is how long a frozen page may hold the film up.
	capturePatience = 2 * time.Second
	// mostQueued bounds the memory of frames that wait for ffmpeg.
	mostQueued = 2
)

// videoSet is a session's films.
type videoSet struct {
	apps    engine.Apps
	record  engine.Record
	out     string
	ffmpeg  func() (video.FFmpeg, error)
	films   map[string]*playerVideo
	files   atomic.Int32
	rolling context.Context
	cut     context.CancelFunc
	filming sync.WaitGroup
}

// playerVideo follows one player: their current page, else their desktop. Those are
// the pixels in which a row gives its target.
type playerVideo struct {
	*videoSet
	player  string
	desktop atomic.Pointer[engine.App]
	page    *engine.App
	frames  chan frame
	last    *image.RGBA
}

// frame is a picture and its moment in the trace. With no picture it is the end.
type frame struct {
	picture *image.RGBA
	atMS    int64
}

var videosState = engine.State[*videoSet]{Label: "the video"}

// startVideo films a player from now on, if the settings ask for video. The desktop is nil for a page.
func startVideo(c *engine.Call, player string, desktop *engine.App) error {
	if !c.Env().Config().Evidence.Video || c.Env().Out() == "" {
		return nil
	}
	st, err := videosState.Open(c, func() (*videoSet, error) {
		path, err := video.Find(c.Env().Config().Runner.FFmpeg)
		if err != nil {
			return nil, err
		}
		st := &videoSet{apps: c.Apps(), record: c.Record(), out: c.Env().Out(), films: map[string]*playerVideo{}}
		st.ffmpeg = sync.OnceValues(func() (video.FFmpeg, error) { return video.Probe(context.Background(), path) })
		st.rolling, st.cut = context.WithCancel(context.Background())
		c.Apps().BeforeClose(st.finish)
		return st, nil
	})
	if err != nil {
		return fmt.Errorf("evidence.video is on, and %w", err)
	}
	f, running := st.films[player]
	if !running {
		f = &playerVideo{videoSet: st, player: player, frames: make(chan frame, mostQueued)}
		st.films[player] = f
	}
	if desktop != nil {
		f.desktop.Store(desktop)
	}
	if !running {
		f.follow()
		st.filming.Go(f.shoot)
		st.filming.Go(f.develop)
	}
	return nil
}

// finish ends the films on what the scenario left on the screen, before its apps close.
func (st *videoSet) finish() {
	st.cut()
	st.filming.Wait()
}

// Close has nothing left to do after finish.
func (st *videoSet) Close() error {
	st.finish()
	return nil
}

// follow returns what the player now looks at, or nil.
func (f *playerVideo) follow() *engine.App {
	if current := f.apps.Current(); current != nil && current.Player == f.player {
		if current.OwnPicture {
			f.page = current
		} else {
			f.page = nil
		}
	}
	if f.page != nil && f.page.Alive() {
		return f.page
	}
	return f.desktop.Load()
}

func (f *playerVideo) shoot() {
	defer close(f.frames)
	for {
		subject, began, last := f.follow(), time.Now(), f.rolling.Err() != nil
		var repainted <-chan struct{}
		if subject != nil {
			repainted = subject.Repainted()
			f.photograph(subject)
		}
		if last {
			f.frames <- frame{atMS: f.record.ElapsedMS()}
			return
		}
		// Filming takes no more than a third of the time.
		took := time.Since(began)
		_ = ui.Sleep(f.rolling, max(frameGap-took, 2*took))
		for waiting := true; waiting; {
			select {
			case <-time.After(poll):
				waiting = f.follow() == subject && subject != f.page
			case <-repainted:
				waiting = false
			case <-f.rolling.Done():
				waiting = false
			}
		}
	}
}

func (f *playerVideo) photograph(subject *engine.App) {
	ctx, cancel := context.WithTimeout(context.Background(), capturePatience)
	defer cancel()
	atMS := f.record.ElapsedMS()
	// What cannot be photographed stays as it was last seen, and the run says why.
	if picture, err := f.apps.Capture(ctx, subject); err == nil && (f.last == nil || !vision.Identical(f.last, picture)) {
		f.last = picture
		f.frames <- frame{picture, atMS}
	}
}
