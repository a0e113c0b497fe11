package resources

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"reflect"
	"time"

	"kasmstar/backends/desktop"
	"kasmstar/engine"
	"kasmstar/engine/config"
)

// SpareDesktop is a private desktop that starts before the scenario that may need it. The zero value has none.
type SpareDesktop struct {
	options desktop.Options
	began   time.Time
	cancel  context.CancelFunc
	// started delivers the desktop, or nil if it did not start. It is nil once that has been received.
	started chan *desktop.Desktop
}

var spareDesktopState = engine.State[*SpareDesktop]{Label: "the spare desktop"}

// Start starts the desktop in the background, unless the settings ask for an attached one.
func (s *SpareDesktop) Start(settings *config.Config) {
	options := DesktopOptions(settings)
	if desktop.WouldAttach(options) {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	started := make(chan *desktop.Desktop, 1)
	*s = SpareDesktop{options: comparableOptions(options), began: time.Now(), cancel: cancel, started: started}
	go func() {
		opened, _ := desktop.Start(ctx, options) // the scenario starts another, and reports its error
		started <- opened
	}()
}

// OfferTo lets a session take the desktop in place of starting one.
func (s *SpareDesktop) OfferTo(session engine.Host) {
	spareDesktopState.Ensure(session, func() *SpareDesktop { return s })
}

// Close ends the desktop, unless it has been taken.
func (s *SpareDesktop) Close() error {
	if s.started == nil {
		return nil
	}
	s.cancel()
	if unused := <-s.started; unused != nil {
		unused.Close()
	}
	s.started = nil
	return nil
}

// comparableOptions returns options that are equal when they would give the same private desktop now.
func comparableOptions(o desktop.Options) desktop.Options {
	o.Mode, o.FreshHome, o.Environ = desktop.ModePrivate, false, os.Environ()
	return o
}

// take returns the desktop if it fits the options and still works, and otherwise nil.
func (s *SpareDesktop) take(ctx context.Context, options desktop.Options) *desktop.Desktop {
	if s.started == nil || desktop.WouldAttach(options) || !reflect.DeepEqual(s.options, comparableOptions(options)) {
		return nil
	}
	if options.HomeTemplate != "" && changedSince(options.HomeTemplate, s.began) { // a setup may have just made it
		return nil
	}
	select {
	case <-ctx.Done():
		return nil
	case opened := <-s.started:
		s.started = nil
		ctx, cancel := context.WithTimeout(ctx, options.BootTimeout)
		defer cancel()
		if opened != nil && opened.Check(ctx) != nil {
			opened.Close()
			return nil
		}
		return opened
	}
}

// changedSince reports whether anything in a folder has changed since a time, or cannot be read.
func changedSince(folder string, since time.Time) bool {
	since = since.Add(-2 * time.Second) // a file system may round its times
	return fs.WalkDir(os.DirFS(folder), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil && info.ModTime().After(since) {
			return errors.New("it has changed")
		}
		return err
	}) != nil
}

// openDesktop takes the session's spare desktop, or else starts or attaches to one.
func openDesktop(c *engine.Call, options desktop.Options) (*desktop.Desktop, error) {
	if spare, offered := spareDesktopState.Get(c); offered {
		if opened := spare.take(c.Context(), options); opened != nil {
			return opened, nil
		}
	}
	return desktop.Open(c.Context(), options)
}
