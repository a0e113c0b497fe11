package proc

import (
	"fmt"
	"os"
	"regexp"
)

// A socket's path is limited to 107 bytes, of which programs use about 50. A bus address allows only a few punctuation characters.
var socketFolderPattern = regexp.MustCompile(`^[-\w/.]{1,54}$`)

// SuitsSockets reports whether another program can make its sockets in a folder with this path.
func SuitsSockets(folder string) bool { return socketFolderPattern.MatchString(folder) }

// ShortPath returns a path to an open folder that SuitsSockets. Other processes can use it until the folder is closed.
func ShortPath(folder *os.File) string {
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), folder.Fd())
}
