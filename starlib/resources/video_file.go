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

// maxVideoFiles limits a session's video files, in case a viewer keeps resizing the screen.
const maxVideoFiles = 50

// videoFile is one file of a player's video. A frame of another size starts a new file.
type videoFile struct {
	*video.Encoder
	bounds  image.Rectangle
	startMS int64
}

// offset converts a time in the trace to a time in the file.
func (file *videoFile) offset(atMS int64) time.Duration {
	return time.Duration(atMS-file.startMS) * time.Millisecond
}

// encodeLoop encodes the queued frames. An encoding error is recorded as a note, because it is not the app's fault.
func (v *playerVideo) encodeLoop() {
	var current *videoFile
	var err error
	for next := range v.frames {
		if err == nil {
			if current, err = v.encodeFrame(current, next); err != nil {
				v.record.Note("the video could not be recorded: " + err.Error())
			}
		}
	}
}

// encodeFrame adds a frame to file, which may be nil, and returns the file for the following frame. Once there are
// maxVideoFiles files, a frame of another size is cropped or padded to fit.
func (v *playerVideo) encodeFrame(file *videoFile, next frame) (_ *videoFile, err error) {
	if file != nil && (next.picture == nil || next.picture.Rect != file.bounds && v.fileCount.Load() < maxVideoFiles) {
		if err := file.Finish(file.offset(next.atMS)); err != nil {
			return nil, err
		}
		file = nil
	}
	if next.picture == nil {
		return nil, nil
	}
	if file == nil {
		if file, err = v.startFile(next); err != nil {
			return nil, err
		}
	}
	if next.picture.Rect != file.bounds {
		fitted := image.NewRGBA(file.bounds)
		draw.Draw(fitted, file.bounds, next.picture, image.Point{}, draw.Src)
		next.picture = fitted
	}
	return file, file.Add(next.picture, file.offset(next.atMS))
}

func (v *playerVideo) startFile(first frame) (*videoFile, error) {
	name := report.File("video.mp4")
	if n := v.fileCount.Add(1); n > 1 {
		name = report.File(fmt.Sprintf("video-%d.mp4", n))
	}
	ffmpeg, err := v.ffmpeg()
	if err != nil {
		return nil, err
	}
	out := v.outDir
	if err := os.MkdirAll(out, 0o777); err != nil {
		return nil, err
	}
	encoder, err := ffmpeg.Start(filepath.Join(out, string(name)), first.picture.Rect.Size())
	if err != nil {
		return nil, err
	}
	v.record.Event(report.Video{File: name, AtMS: first.atMS, Player: v.player})
	return &videoFile{Encoder: encoder, bounds: first.picture.Rect, startMS: first.atMS}, nil
}
