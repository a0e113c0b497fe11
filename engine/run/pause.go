package run

import (
	"os"
	"sync"
)

// pausePrompt is the interactive prompt that --pause-on-failure opens on a worker whose scenario has failed.
type pausePrompt struct {
	conn    *os.File
	running sync.WaitGroup
}

// begin runs the prompt in a goroutine, because the caller must keep reading the worker's messages.
func (p *pausePrompt) begin(options Options) {
	resume := options.Console.Silence()
	p.running.Go(func() {
		defer p.conn.Close()
		defer resume()
		options.Paused(p.conn)
	})
}

// end closes the connection and waits until the prompt has released the terminal.
func (p *pausePrompt) end() {
	p.conn.Close()
	p.running.Wait()
}
