package resources

import (
	"fmt"
	"image"
	"image/draw"
	"os"
	"path/filepath"
	"time"

	"kasmstar/backends/video"
	"kasmstar/report"
)

// mostReels bounds a session's files, where a viewer keeps resizing the screen.
const mostReels = 50

// videoFile is one file. A picture of another size starts the next.
type videoFile struct {
	*video.Encoder
	bounds  image.Rectangle
	beganMS int64
}

func (r *videoFile) time(atMS int64) time.Duration {
	return time.Duration(atMS-r.beganMS) * time.Millisecond
}

// develop encodes the frames. A video that fails is a note: it is no fault of the app's.
func (f *playerVideo) develop() {
	var current *videoFile
	var err error
	for next := range f.frames {
		if err == nil {
			if current, err = f.add(current, next); err != nil {
				f.record.Note("the video could not be recorded: " + err.Error())
			}
		}
	}
}

func (f *playerVideo) add(r *videoFile, next frame) (_ *videoFile, err error) {
	if r != nil && (next.picture == nil || next.picture.Rect != r.bounds && f.files.Load() < mostReels) {
		if err := r.Finish(r.time(next.atMS)); err != nil {
			return nil, err
		}
		r = nil
	}
	if next.picture == nil {
		return nil, nil
	}
	if r == nil {
		if r, err = f.newReel(next); err != nil {
			return nil, err
		}
	}
	if next.picture.Rect != r.bounds {
		fitted := image.NewRGBA(r.bounds)
		draw.Draw(fitted, r.bounds, next.picture, image.Point{}, draw.Src)
		next.picture = fitted
	}
	return r, r.Add(next.picture, r.time(next.atMS))
}

func (f *playerVideo) newReel(first frame) (*videoFile, error) {
	file := report.File("video.mp4")
	if n := f.files.Add(1); n > 1 {
		file = report.File(fmt.Sprintf("video-%d.mp4", n))
	}
	ffmpeg, err := f.ffmpeg()
	if err != nil {
		return nil, err
	}
	out := f.out
	if err := os.MkdirAll(out, 0o777); err != nil {
		return nil, err
	}
	encoder, err := ffmpeg.Start(filepath.Join(out, string(file)), first.picture.Rect.Size())
	if err != nil {
		return nil, err
	}
	f.record.Event(report.Video{File: file, AtMS: first.atMS, Player: f.player})
	return &videoFile{Encoder: encoder, bounds: first.picture.Rect, beganMS: first.atMS}, nil
}
