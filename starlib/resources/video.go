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
	"kasmstar/report"
)

const (
	// minFrameInterval limits a video to ten frames a second.
	minFrameInterval = 100 * time.Millisecond
	// videoPollInterval is how often to check for a change of the current app, and for page repaints that send no event.
	videoPollInterval = 400 * time.Millisecond
	// captureTimeout limits how long a frozen page can delay the video.
	captureTimeout = 2 * time.Second
	// maxQueuedFrames limits the memory used by frames that wait for ffmpeg.
	maxQueuedFrames = 2
)

// videoSet holds a session's video recordings, one for each player.
type videoSet struct {
	apps      engine.Apps
	record    engine.Record
	outDir    string
	ffmpeg    func() (video.FFmpeg, error)
	byPlayer  map[string]*playerVideo
	fileCount atomic.Int32
	ctx       context.Context
	cancel    context.CancelFunc
	workers   sync.WaitGroup
}

// playerVideo records one player's current page, or else their desktop. A row gives its target in the coordinates of that
// same picture.
type playerVideo struct {
	*videoSet
	player  string
	desktop atomic.Pointer[engine.App]
	frames  chan frame

	// mu is held while a frame is chosen and captured, which an action may do too. It guards the fields below.
	mu   sync.Mutex
	page *engine.App
	// surface is that of the player's current app. lastSurface is that of the last frame.
	surface, lastSurface int
	lastPicture          *image.RGBA
	lastMS               int64
}

// frame is a picture and its time in the trace. A frame with no picture marks the end of the video.
type frame struct {
	picture *image.RGBA
	atMS    int64
}

var videosState = engine.State[*videoSet]{Label: "the video"}

// startVideo starts recording a player, if video is enabled and the player is not being recorded yet. desktop is the
// player's screen, or nil if the caller has none to add.
func startVideo(c *engine.Call, player string, desktop *engine.App) error {
	if !c.Env().Config().Evidence.Video || c.Env().Out() == "" {
		return nil
	}
	set, err := videosState.Open(c, func() (*videoSet, error) {
		path, err := video.Find(c.Env().Config().Runner.FFmpeg)
		if err != nil {
			return nil, err
		}
		set := &videoSet{apps: c.Apps(), record: c.Record(), outDir: c.Env().Out(), byPlayer: map[string]*playerVideo{}}
		set.ffmpeg = sync.OnceValues(func() (video.FFmpeg, error) { return video.Probe(context.Background(), path) })
		set.ctx, set.cancel = context.WithCancel(context.Background())
		c.Apps().BeforeClose(set.finish)
		c.Apps().FilmInput(set.captureBeforeInput)
		return set, nil
	})
	if err != nil {
		return fmt.Errorf("evidence.video is on, and %w", err)
	}
	v, running := set.byPlayer[player]
	if !running {
		v = &playerVideo{videoSet: set, player: player, frames: make(chan frame, maxQueuedFrames)}
		set.byPlayer[player] = v
	}
	if desktop != nil {
		v.desktop.Store(desktop)
	}
	if !running {
		v.updateSource()
		set.workers.Go(v.captureLoop)
		set.workers.Go(v.encodeLoop)
	}
	return nil
}

// finish stops the recordings and waits for them. It runs before the apps close, so that each video ends on what the
// scenario left on the screen.
func (set *videoSet) finish() {
	set.cancel()
	set.workers.Wait()
}

// Close calls finish, which has normally run already.
func (set *videoSet) Close() error {
	set.finish()
	return nil
}

// updateSource notes a change of the player's current app. It returns the page or desktop to record, or nil if there is
// none.
func (v *playerVideo) updateSource() *engine.App {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.source()
}

func (v *playerVideo) source() *engine.App {
	if current := v.apps.Current(); current != nil && current.Player == v.player {
		v.surface = current.Surface()
		if current.CapturesAppOnly {
			v.page = current
		} else {
			v.page = nil
		}
	}
	if v.page != nil && v.page.Alive() {
		return v.page
	} else if v.page != nil {
		v.surface = 0
	}
	return v.desktop.Load()
}

// captureLoop captures a frame after each change, until the recording is stopped. It then captures a last frame.
func (v *playerVideo) captureLoop() {
	defer close(v.frames)
	for rows := int64(0); ; {
		source, began, isLast := v.updateSource(), time.Now(), v.ctx.Err() != nil
		earlierRows := rows
		rows = v.record.RowsEnded()
		var repainted <-chan struct{}
		if source != nil {
			repainted = source.Repainted()
			v.captureFrame(isLast || rows != earlierRows)
		}
		if isLast {
			v.frames <- frame{atMS: v.record.ElapsedMS()}
			return
		}
		// Pause for at least twice the capture time, so that capturing takes at most a third of the time.
		elapsed := time.Since(began)
		_ = ui.Sleep(v.ctx, max(minFrameInterval-elapsed, 2*elapsed))
		for waiting := true; waiting; {
			select {
			case <-time.After(videoPollInterval):
				waiting = v.updateSource() == source && (source == nil || !source.CapturesAppOnly) && v.record.RowsEnded() == rows
			case <-repainted:
				waiting = false
			case <-v.ctx.Done():
				waiting = false
			}
		}
	}
}

// captureFrame adds a frame, and records it if it shows something new or isNeeded is set. The report page needs a frame after
// each row, since it cannot otherwise tell a screen that has not changed from a video that is late.
func (v *playerVideo) captureFrame(isNeeded bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	lastSurface := v.lastSurface
	if atMS, isNew := v.capture(); atMS > 0 && (isNew || isNeeded || v.surface != lastSurface) {
		v.record.Event(report.Frame{AtMS: atMS, Player: v.player, Surface: v.surface})
	}
}

// captureBeforeInput adds a frame of an app that is about to get input, since actions may come faster than frames.
func (set *videoSet) captureBeforeInput(app *engine.App) int64 {
	v := set.byPlayer[app.Player]
	if v == nil || set.ctx.Err() != nil {
		return 0
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	atMS, _ := v.capture()
	return atMS
}

// capture queues a picture of the source, unless it is identical to the last one. It returns the picture's time, or 0 if there
// is none. The video then keeps showing the last frame, and the run itself reports the cause. The caller holds mu.
func (v *playerVideo) capture() (atMS int64, isNew bool) {
	source := v.source()
	if source == nil {
		return 0, false
	}
	ctx, cancel := context.WithTimeout(context.Background(), captureTimeout)
	defer cancel()
	picture, err := v.apps.Capture(ctx, source)
	if err != nil {
		return 0, false
	}
	// The picture is dated by its end, so that it shows no input that came later. No two have the same time.
	v.lastMS, v.lastSurface = max(v.record.ElapsedMS(), v.lastMS+2), v.surface
	if isNew = v.lastPicture == nil || !vision.Identical(v.lastPicture, picture); isNew {
		v.lastPicture = picture
		v.frames <- frame{picture, v.lastMS}
	}
	return v.lastMS, isNew
}
