// Package dial connects to a D-Bus daemon.
package dial

import (
	"context"

	"github.com/godbus/dbus/v5"
)

// Bus connects to a bus within the context. The connection outlives it.
func Bus(ctx context.Context, address string, options ...dbus.ConnOption) (*dbus.Conn, error) {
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
