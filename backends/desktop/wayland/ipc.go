package wayland

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"slices"
	"sync"
)

// The kinds of message in sway's IPC.
const (
	ipcRunCommand = 0
	ipcSubscribe  = 2
	ipcGetTree    = 4
	ipcGetVersion = 7
	// ipcEvent is set in the kind of an event.
	ipcEvent = 1 << 31
)

const ipcMagic = "i3-ipc"

// ipc is a connection to sway's own control socket. Events share it, so a reply comes after every earlier event.
type ipc struct {
	conn    net.Conn
	asking  sync.Mutex
	replies chan []byte
}

// dialIPC connects, and calls onChange for each change of a window.
func dialIPC(path string, onChange func()) (*ipc, error) {
	conn, err := net.Dial("unix", path)
	if err != nil {
		return nil, err
	}
	i := &ipc{conn: conn, replies: make(chan []byte, 1)}
	go func() {
		defer close(i.replies)
		for header := make([]byte, len(ipcMagic)+8); ; {
			if _, err := io.ReadFull(conn, header); err != nil {
				return
			}
			body := make([]byte, binary.NativeEndian.Uint32(header[len(ipcMagic):]))
			if _, err := io.ReadFull(conn, body); err != nil {
				return
			}
			if binary.NativeEndian.Uint32(header[len(ipcMagic)+4:])&ipcEvent != 0 {
				onChange()
			} else {
				i.replies <- body
			}
		}
	}()
	return i, nil
}

func (i *ipc) close() error { return i.conn.Close() }

// ask sends sway a message, and decodes its reply.
func ask[Reply any](ctx context.Context, c *Conn, kind uint32, text string) (reply Reply, err error) {
	c.ipc.asking.Lock()
	defer c.ipc.asking.Unlock()
	err = c.link.Exchange(ctx, func() error {
		message := binary.NativeEndian.AppendUint32(binary.NativeEndian.AppendUint32([]byte(ipcMagic), uint32(len(text))), kind)
		_, _ = c.ipc.conn.Write(append(message, text...)) // a failure closes replies
		body, isOpen := <-c.ipc.replies
		if !isOpen {
			c.link.MarkLost("has gone")
		}
		return json.Unmarshal(body, &reply)
	})
	return reply, err
}

type commandResult struct {
	Success bool   `json:"success"`
	Error   string `json:"error"`
}

// command runs sway commands, which commas separate, on a container. It returns once the apps have been told of the result.
func (c *Conn) command(ctx context.Context, container int, commands string) error {
	results, err := ask[[]commandResult](ctx, c, ipcRunCommand, fmt.Sprintf("[con_id=%d] %s", container, commands))
	c.windows.invalidate() // a move sends no event
	if i := slices.IndexFunc(results, func(r commandResult) bool { return !r.Success }); i >= 0 {
		err = errors.New("sway: " + results[i].Error)
	}
	return cmp.Or(err, c.flush(ctx))
}

// container is a node of sway's tree.
type container struct {
	ID    int    `json:"id"`
	Name  string `json:"name"`
	AppID string `json:"app_id"`
	// Window is the X window of an app that runs through Xwayland.
	Window     uint32 `json:"window"`
	Focused    bool   `json:"focused"`
	Fullscreen int    `json:"fullscreen_mode"`
	// Content is measured from the corner of Rect.
	Rect     ipcPoint    `json:"rect"`
	Content  ipcPoint    `json:"window_rect"`
	Tiled    []container `json:"nodes"`
	Floating []container `json:"floating_nodes"`

	isMinimised bool
}

type ipcPoint struct {
	X int `json:"x"`
	Y int `json:"y"`
}

func (n container) corner() image.Point { return image.Pt(n.Rect.X+n.Content.X, n.Rect.Y+n.Content.Y) }

// views lists the windows below a node, topmost first.
func (n container) views() (list []container) {
	if n.AppID != "" || n.Window != 0 {
		return []container{n}
	}
	for _, child := range slices.Backward(slices.Concat(n.Tiled, n.Floating)) {
		list = append(list, child.views()...)
	}
	for i := range list {
		list[i].isMinimised = list[i].isMinimised || n.Name == "__i3_scratch"
	}
	slices.SortStableFunc(list, func(a, b container) int { return b.Fullscreen - a.Fullscreen })
	return list
}
