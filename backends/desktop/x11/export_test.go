package x11

// DisableSharedMemory makes captures come through the socket, as they do from another machine.
func (c *Conn) DisableSharedMemory() { c.captureBuffer.close() }

// UsesSharedMemory reports whether the last capture came through shared memory.
func (c *Conn) UsesSharedMemory() bool { return c.captureBuffer.memory != nil }
