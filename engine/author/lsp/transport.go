package lsp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"strconv"

	"kasmstar/engine/script"
)

// maxMessageBytes leaves room for the largest file with every character escaped.
const maxMessageBytes = 8 * script.MaxFileSize

// The error codes of JSON-RPC, and LSP's for a request that failed.
const (
	parseError     = -32700
	methodNotFound = -32601
	invalidParams  = -32602
	requestFailed  = -32803
)

type request struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
}

type responseError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func readMessage(in *bufio.Reader) ([]byte, error) {
	header, err := textproto.NewReader(in).ReadMIMEHeader()
	if err != nil {
		return nil, err
	}
	size, err := strconv.Atoi(header.Get("Content-Length"))
	if err != nil || size < 0 || size > maxMessageBytes {
		return nil, fmt.Errorf("got Content-Length %q, want a number up to %d", header.Get("Content-Length"), maxMessageBytes)
	}
	body := make([]byte, size)
	_, err = io.ReadFull(in, body)
	return body, err
}

func writeMessage(out io.Writer, fields map[string]any) error {
	fields["jsonrpc"] = "2.0"
	body, err := json.Marshal(fields)
	if err == nil {
		_, err = fmt.Fprintf(out, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	return err
}
