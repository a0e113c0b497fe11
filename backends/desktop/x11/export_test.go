package x11

// Unshare makes captures come through the socket, as they do from another machine.
func (c *Conn) Unshare() { c.captureBuffer.close() }

// Shares reports whether the last capture came through shared memory.
func (c *Conn) Shares() bool { return c.captureBuffer.memory != nil }
