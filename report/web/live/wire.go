package live

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"kasmstar/report"
)

// A worker and the hub exchange lines of JSON over a Unix socket. The worker sends a hello, and the hub
// replies with a Welcome. The hub then sends one Command at a time, and the worker sends a workerMessage for
// each reply and for each change of its State. A connection belongs to one attempt, so no command can reach another.

const handshakeTimeout = 10 * time.Second

type hello struct {
	// Dir is the scenario's output folder.
	Dir string
}

// Welcome is the hub's reply to a worker's hello.
type Welcome struct {
	RunID report.Word
	// Input says whether people can answer, or only watch.
	Input bool
	// StoppedAll is set if a person pressed Stop all before this scenario joined.
	StoppedAll bool
}

// Verb is what a Command asks for.
type Verb string

// The verbs.
const (
	Screen Verb = "screen"
	Say    Verb = "say"
	Stop   Verb = "stop"
	Resume Verb = "resume"
	// StopAll only records the press. The runner does the stopping.
	StopAll Verb = "stop-all"
)

// Command is a request from the live page to a worker.
type Command struct {
	Verb Verb
	// Question is the ID of the Pause that the command is meant for, or 0 for none. If it is nil, the command
	// goes to whichever is open.
	Question *int     `json:",omitempty"`
	Text     string   `json:",omitempty"`
	Uploads  []Upload `json:",omitempty"`
}

// Upload is a file that a person sent. Its name is untrusted, and is not safe to use as a path.
type Upload struct {
	Name    string
	Content []byte
}

// ErrEnded refuses a command for an attempt that is over.
var ErrEnded = errors.New("the scenario has ended")

// State is what a running scenario is doing, as far as its trace does not say.
type State struct {
	Pause *Pause `json:"pause,omitempty"`
	// Stopping is set while a scenario that a person has stopped cleans up.
	Stopping bool `json:"stopping,omitempty"`
}

// Pause says why a scenario waits for a person.
type Pause struct {
	// ID numbers the attempt's questions from 1.
	ID       int         `json:"id"`
	Kind     report.Word `json:"kind"` // ask or escalate
	Question string      `json:"question"`
	Until    time.Time   `json:"until"`
	// CutShort is set if Until is the end of the scenario's time, which comes before the end of the wait.
	CutShort bool `json:"cut_short,omitempty"`
}

type workerMessage struct {
	// Reply is nil in a message about the State.
	Reply *reply `json:",omitempty"`
	State State  `json:",omitzero"`
}

type reply struct {
	Screenshot []byte `json:",omitempty"`
	Error      string `json:",omitempty"`
}

// Conn is a worker's end of its connection to the hub.
type Conn struct {
	Welcome
	conn     net.Conn
	commands *json.Decoder
	sending  sync.Mutex
}

// Connect connects a scenario, whose trace has begun in dir, to the hub at an address.
func Connect(address, dir string) (*Conn, error) {
	conn, err := net.Dial("unix", address)
	if err != nil {
		return nil, err
	}
	l := &Conn{conn: conn, commands: json.NewDecoder(conn)}
	err = errors.Join(conn.SetDeadline(time.Now().Add(handshakeTimeout)), json.NewEncoder(conn).Encode(hello{dir}))
	if err == nil {
		err = errors.Join(l.commands.Decode(&l.Welcome), conn.SetDeadline(time.Time{}))
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("the live view does not answer: %w", err)
	}
	return l, nil
}

// Serve calls handle for each command until the connection closes. For Screen, handle returns a JPEG, or nil
// if there is no screen.
func (l *Conn) Serve(handle func(Command) ([]byte, error)) {
	for {
		var command Command
		if l.commands.Decode(&command) != nil {
			return
		}
		screenshot, err := handle(command)
		a := reply{Screenshot: screenshot}
		if err != nil {
			a.Error = err.Error()
		}
		l.send(workerMessage{Reply: &a})
	}
}

// Announce tells the page the scenario's new state.
func (l *Conn) Announce(state State) { l.send(workerMessage{State: state}) }

func (l *Conn) send(n workerMessage) {
	l.sending.Lock()
	defer l.sending.Unlock()
	_ = json.NewEncoder(l.conn).Encode(n) // with the hub gone, Serve ends at its next read
}

// Finish makes Serve return after it has replied to the current command.
func (l *Conn) Finish() { _ = l.conn.SetReadDeadline(time.Now()) }

// Close closes the connection.
func (l *Conn) Close() error { return l.conn.Close() }

// isOwnUser checks the peer's user id. The socket is abstract, so it leaves no file behind but has no file permissions.
func isOwnUser(conn *net.UnixConn) bool {
	raw, err := conn.SyscallConn()
	if err != nil {
		return false
	}
	own := false
	err = raw.Control(func(fd uintptr) {
		peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
		own = err == nil && int(peer.Uid) == os.Geteuid()
	})
	return own && err == nil
}
