// Package bus connects to a D-Bus daemon.
package bus

import (
	"context"

	"github.com/godbus/dbus/v5"
)

// Dial connects to a bus. The context limits only the handshake, not the life of the connection.
func Dial(ctx context.Context, address string, options ...dbus.ConnOption) (*dbus.Conn, error) {
	conn, err := dbus.Dial(address, options...)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err = conn.Auth(nil); err == nil {
		err = conn.Hello()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}
