package x11

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"regexp"
	"strconv"

	"kasmstar/backends/fault"
)

// Display identifies an X server to connect to.
type Display struct {
	// Name is as in DISPLAY.
	Name string
	// Authority is the path of the Xauthority file, which need not exist.
	Authority string
}

// ErrRefused is wrapped by the error for a server that is running but rejects the connection.
var ErrRefused = errors.New("the X server refused the connection")

// address is a parsed display name.
type address struct {
	host           string // "" for this machine's socket
	number, screen int
}

func parseDisplay(name string) (address, error) {
	parts := regexp.MustCompile(`^(?:(?:tcp|inet6?|unix|local)/)?\[?([^/]*?)]?:(\d{1,5})(?:\.(\d{1,2}))?$`).FindStringSubmatch(name)
	if parts == nil {
		return address{}, fault.New(fault.Scenario, "DISPLAY is %q, which is not a display such as :0", name)
	}
	var at address
	if parts[1] != "unix" {
		at.host = parts[1]
	}
	at.number, _ = strconv.Atoi(parts[2])
	at.screen, _ = strconv.Atoi(parts[3])
	return at, nil
}

// Number returns the number of a display on this machine, such as 1 for ":1.0".
func (d Display) Number() (number int, local bool) {
	at, err := parseDisplay(d.Name)
	return at.number, err == nil && at.host == ""
}

// SocketFolder holds the sockets of this machine's X servers.
const SocketFolder = "/tmp/.X11-unix"

// SocketPath returns where the server of a display on this machine listens.
func SocketPath(number int) string { return SocketFolder + "/X" + strconv.Itoa(number) }

// ip returns the host as an Xauthority file holds it, if the host is an IP address.
func (a address) ip() []byte {
	if ip, err := netip.ParseAddr(a.host); err == nil {
		return ip.AsSlice()
	}
	return []byte("-")
}

func (a address) dial(ctx context.Context) (net.Conn, error) {
	const firstPort = 6000
	var dialer net.Dialer
	if a.host != "" {
		return dialer.DialContext(ctx, "tcp", net.JoinHostPort(a.host, strconv.Itoa(firstPort+a.number)))
	}
	// Apps try the abstract socket first. Do the same, to reach the same server.
	if socket, err := dialer.DialContext(ctx, "unix", "@"+SocketPath(a.number)); err == nil {
		return socket, nil
	}
	return dialer.DialContext(ctx, "unix", SocketPath(a.number))
}
