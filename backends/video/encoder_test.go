package video

import (
	"image"
	"image/color"
	"image/draw"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func findFFmpeg(t *testing.T) FFmpeg {
	t.Helper()
	path, err := Find("")
	if err != nil {
		t.Fatal(err)
	}
	ffmpeg, err := Probe(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	return ffmpeg
}

func filled(size image.Point, with color.RGBA) *image.RGBA {
	picture := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(picture, picture.Rect, image.NewUniform(with), image.Point{}, draw.Src)
	return picture
}

func TestEachPictureKeepsItsTimeAndColour(t *testing.T) {
	path, size := filepath.Join(t.TempDir(), "-a: b.mp4"), image.Pt(101, 51)
	encoder, err := findFFmpeg(t).Start(path, size)
	if err != nil {
		t.Fatal(err)
	}
	colours := []color.RGBA{{R: 255, A: 255}, {G: 255, A: 255}, {B: 255, A: 255}}
	for i, at := range []time.Duration{0, 137 * time.Millisecond, time.Minute} {
		if err := encoder.Add(filled(size, colours[i]), at); err != nil {
			t.Fatal(err)
		}
	}
	if err := encoder.Finish(61 * time.Second); err != nil {
		t.Fatal(err)
	}

	times, err := exec.Command("ffprobe", "-v", "error", "-show_entries", "packet=pts_time", "-of", "csv=p=0", "file:"+path).Output()
	if got := strings.Join(strings.Fields(string(times)), " "); err != nil || got != "0.000000 0.137000 60.000000 61.000000" {
		t.Errorf("got the times %s, %v", got, err)
	}
	pixels, err := exec.Command("ffmpeg", "-i", "file:"+path,
		"-vf", "crop=2:2,scale=1:1,setpts=N/25/TB", "-r", "25", "-f", "rawvideo", "-pix_fmt", "rgb24", "-").Output()
	if err != nil || len(pixels) < 9 {
		t.Fatalf("got the pixels %v, %v", pixels, err)
	}
	for i, value := range pixels[:9] {
		if lit := i%4 == 0; lit && value < 240 || !lit && value > 15 {
			t.Fatalf("got the pixels %v, want red, green and blue", pixels)
		}
	}
}

func TestFailuresSayWhy(t *testing.T) {
	if _, err := Probe(t.Context(), "/bin/true"); err == nil || !strings.Contains(err.Error(), "libx264") {
		t.Errorf("with no encoder, got %v", err)
	}
	size := image.Pt(64, 64)
	encoder, err := findFFmpeg(t).Start(filepath.Join(t.TempDir(), "no-folder", "a.mp4"), size)
	if err == nil {
		if err = encoder.Add(filled(size, color.RGBA{}), 0); err == nil {
			err = encoder.Finish(time.Second)
		}
	}
	if err == nil || !strings.Contains(err.Error(), "No such file") {
		t.Errorf("with nowhere to write, got %v", err)
	}
}
