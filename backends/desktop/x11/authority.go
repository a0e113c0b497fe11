package x11

import (
	"crypto/rand"
	"encoding/binary"
	"os"
	"strconv"
)

const cookieProtocol = "MIT-MAGIC-COOKIE-1"

// The address families of Xauth.h.
const (
	familyLocal = 256
	familyWild  = 65535
)

// NewAuthority returns the content of an Xauthority file with a new cookie, for any display.
func NewAuthority() string {
	cookie := make([]byte, 16)
	rand.Read(cookie)
	return string(authorityFile("", cookie))
}

// authorityFile returns the content of an Xauthority file that gives the cookie for a display's number.
func authorityFile(number string, cookie []byte) []byte {
	file := binary.BigEndian.AppendUint16(nil, familyWild)
	for _, field := range []string{"", number, cookieProtocol, string(cookie)} {
		file = append(binary.BigEndian.AppendUint16(file, uint16(len(field))), field...)
	}
	return file
}

// cookieFor returns an Xauthority file's cookie for a display, or nil. As a last resort it
// accepts a cookie written under another host name, because containers are often renamed.
func cookieFor(file []byte, at address) []byte {
	host := at.host
	if host == "" || host == "localhost" {
		host, _ = os.Hostname()
	}
	var otherHosts []byte
	for len(file) >= 2 {
		family := binary.BigEndian.Uint16(file)
		file = file[2:]
		var fields [4]string // host, display number, protocol, cookie
		for i := range fields {
			if len(file) < 2 || len(file)-2 < int(binary.BigEndian.Uint16(file)) {
				return otherHosts
			}
			end := 2 + int(binary.BigEndian.Uint16(file))
			fields[i], file = string(file[2:end]), file[end:]
		}
		switch {
		case fields[2] != cookieProtocol || fields[1] != "" && fields[1] != strconv.Itoa(at.number):
		case family == familyWild || family == familyLocal && fields[0] == host || fields[0] == string(at.ip()):
			return []byte(fields[3])
		case family == familyLocal && at.host == "" && otherHosts == nil:
			otherHosts = []byte(fields[3])
		}
	}
	return otherHosts
}
