package run

import (
	"os"
	"sync"
)

// pause is a person's talk with a worker whose scenario has failed.
type pause struct {
	conn    *os.File
	talking sync.WaitGroup
}

// begin returns at once, since the worker's lines must still be read.
func (p *pause) begin(options Options) {
	resume := options.Console.Silence()
	p.talking.Go(func() {
		defer p.conn.Close()
		defer resume()
		options.Paused(p.conn)
	})
}

// end waits until the terminal has been given back.
func (p *pause) end() {
	p.conn.Close()
	p.talking.Wait()
}
