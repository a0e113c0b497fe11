package mcp

import (
	"context"
	"encoding/json"
	"io"
	"sync"
)

// workerClient is the parent's end of the connection to the worker. It allows one call at a time.
type workerClient struct {
	conn      io.ReadWriteCloser
	slot      chan struct{}
	writeMu   sync.Mutex
	requests  *json.Encoder
	responses *json.Decoder
}

func newWorkerClient(conn io.ReadWriteCloser) *workerClient {
	return &workerClient{conn: conn, slot: make(chan struct{}, 1), requests: json.NewEncoder(conn), responses: json.NewDecoder(conn)}
}

func (w *workerClient) send(r request) {
	w.writeMu.Lock()
	defer w.writeMu.Unlock()
	_ = w.requests.Encode(r) // reading the response detects a broken connection
}

// exchange makes a call. An error means that ctx ended while the call was queued, or that the worker has exited.
func (w *workerClient) exchange(ctx context.Context, r request) (response, error) {
	select {
	case w.slot <- struct{}{}:
		defer func() { <-w.slot }()
	case <-ctx.Done():
		return response{}, ctx.Err()
	}
	w.send(r)
	sent := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		w.send(request{})
		close(sent)
	})
	var resp response
	err := w.responses.Decode(&resp)
	if !stop() {
		<-sent // a late cancellation would cancel the next call
	}
	return resp, err
}
