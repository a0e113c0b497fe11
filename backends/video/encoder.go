// Package video encodes timestamped frames into an MP4 file through ffmpeg.
package video

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"kasmstar/backends/host/proc"
)

// ffmpegTimeout is how long ffmpeg may take to list its encoders, to accept a frame, or to finish the file.
const ffmpegTimeout = 10 * time.Second

// codecs are those that browsers play, the most widely played first.
var codecs = [][]string{
	{"libx264", "-preset", "ultrafast", "-tune", "zerolatency", "-crf", "26"},
	{"libvpx-vp9", "-deadline", "realtime", "-cpu-used", "8", "-lag-in-frames", "0", "-crf", "36", "-b:v", "0"},
	{"libopenh264", "-b:v", "4M"},
}

// FFmpeg is an ffmpeg program and the encoding options that it supports.
type FFmpeg struct {
	Path    string
	Codec   string
	options []string
}

// Find returns the path of ffmpeg.
func Find(program string) (string, error) {
	return proc.Find(cmp.Or(program, "ffmpeg"), "ffmpeg", "runner.ffmpeg")
}

// Probe asks ffmpeg for its encoders and its version, and chooses options to suit them.
func Probe(ctx context.Context, path string) (FFmpeg, error) {
	p, err := proc.Start(proc.Spec{Argv: []string{path, "-encoders"}})
	if err != nil {
		return FFmpeg{}, fmt.Errorf("cannot start ffmpeg: %w", err)
	}
	defer p.End(0)
	ctx, cancel := context.WithTimeout(ctx, ffmpegTimeout)
	defer cancel()
	if _, err := p.Wait(ctx); err != nil {
		return FFmpeg{}, fmt.Errorf("ffmpeg does not answer: %w", err)
	}
	i := slices.IndexFunc(codecs, func(codec []string) bool { return strings.Contains(p.Stdout(), " "+codec[0]+" ") })
	if i < 0 {
		return FFmpeg{}, fmt.Errorf("%s has no encoder that browsers play: it needs libx264, libvpx-vp9 or libopenh264", path)
	}
	// ffmpeg renamed the option that keeps each frame's timestamp. Version 6 and later have the new name.
	const formatsOfVersion6 = 60
	timing := "-fps_mode"
	if found := regexp.MustCompile(`libavformat\s+(\d+)`).FindStringSubmatch(p.Stderr()); found != nil {
		if version, _ := strconv.Atoi(found[1]); version < formatsOfVersion6 {
			timing = "-vsync"
		}
	}
	return FFmpeg{Path: path, Codec: codecs[i][0], options: append([]string{timing, "passthrough", "-c:v"}, codecs[i]...)}, nil
}

// Encoder writes one file, whose frames are all the same size.
type Encoder struct {
	ffmpeg *proc.Process
	input  *os.File
	last   *image.RGBA
	lastMS int64
}

// Start starts a file. Each frame is shown until the next one, so a still screen needs no new frames.
func (f FFmpeg) Start(path string, size image.Point) (*Encoder, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if raw, err := w.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) }) // a small pipe is only slower
	}
	p, err := proc.Start(proc.Spec{Stdin: r, Keep: 4 << 10, DieWithParent: true, Argv: slices.Concat(
		[]string{f.Path, "-loglevel", "error", "-y", "-probesize", "32", "-analyzeduration", "0"},
		[]string{"-f", "ivf", "-c:v", "rawvideo", "-i", "pipe:0"},
		f.options,
		[]string{"-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-pix_fmt", "yuv420p", "-colorspace", "smpte170m", "-g", "30", "-threads", "1"},
		[]string{"-enc_time_base", "1/1000", "-movflags", "+faststart", "-f", "mp4", "file:" + path},
	)})
	if err != nil {
		w.Close()
		return nil, fmt.Errorf("cannot start ffmpeg: %w", err)
	}
	// The app under test gets the processor before ffmpeg does.
	const niceness = 5
	_ = unix.Setpriority(unix.PRIO_PGRP, p.PID(), niceness)
	e := &Encoder{ffmpeg: p, input: w, lastMS: -1}
	return e, e.write(ivfHeader(size))
}

// ivfHeader returns the header of IVF, the simplest container with a timestamp for each frame. The unit is a millisecond.
func ivfHeader(size image.Point) []byte {
	header := []byte("DKIF\x00\x00\x20\x00RGBA")
	header = binary.LittleEndian.AppendUint16(header, uint16(size.X))
	header = binary.LittleEndian.AppendUint16(header, uint16(size.Y))
	for _, word := range []uint32{1000, 1, 0, 0} {
		header = binary.LittleEndian.AppendUint32(header, word)
	}
	return header
}

// Add adds a frame that is shown from the given time. The encoder keeps a reference to the frame until the next call.
func (e *Encoder) Add(frame *image.RGBA, at time.Duration) error {
	e.last, e.lastMS = frame, max(at.Milliseconds(), e.lastMS+1)
	header := binary.LittleEndian.AppendUint32(nil, uint32(len(frame.Pix)))
	return cmp.Or(e.write(binary.LittleEndian.AppendUint64(header, uint64(e.lastMS))), e.write(frame.Pix))
}

func (e *Encoder) write(data []byte) error {
	_ = e.input.SetWriteDeadline(time.Now().Add(ffmpegTimeout))
	if _, err := e.input.Write(data); err != nil {
		e.input.Close()
		e.ffmpeg.End(proc.Grace)
		return e.failure()
	}
	return nil
}

func (e *Encoder) failure() error {
	return fmt.Errorf("ffmpeg %s: %s", e.ffmpeg.Status(), strings.Join(strings.Fields(e.ffmpeg.Output()), " "))
}

// Finish shows the last frame until the given time, and completes the file.
func (e *Encoder) Finish(at time.Duration) error {
	if e.last != nil {
		if err := e.Add(e.last, at); err != nil {
			return err
		}
	}
	e.input.Close()
	ctx, cancel := context.WithTimeout(context.Background(), ffmpegTimeout)
	defer cancel()
	if status, err := e.ffmpeg.Wait(ctx); err != nil || status.Code != 0 {
		e.ffmpeg.End(proc.Grace)
		return e.failure()
	}
	return nil
}
