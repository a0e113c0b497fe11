package desktop

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/desktop/x11"
	"kasmstar/backends/host/proc"
)

// peerProcess is another process of the current user on the same display. Its environment
// has the variables that a command run by docker exec or ssh does not inherit.
type peerProcess struct {
	proc.Info
	env []string
}

// findPeers lists the peer processes on a display, the oldest first. It skips this process's
// ancestors, whose environment adds nothing.
func findPeers(display x11.Display) []peerProcess {
	number, local := display.Number()
	if !local {
		return nil
	}
	ancestors := map[int]bool{}
	for info, ok := proc.Inspect(os.Getpid()); ok && !ancestors[info.PID]; info, ok = proc.Inspect(info.Parent) {
		ancestors[info.PID] = true
	}
	var found []peerProcess
	for _, info := range proc.All() {
		if info.Dead || ancestors[info.PID] || !proc.OwnedByCurrentUser(info.PID) {
			continue
		}
		env := proc.Environ(info.PID)
		if name := proc.Getenv(env, "DISPLAY"); name != "" {
			if theirs, local := (x11.Display{Name: name}).Number(); local && theirs == number {
				found = append(found, peerProcess{info, env})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b peerProcess) int { return cmp.Compare(a.StartTime, b.StartTime) })
	return found
}

// envValues lists the distinct values that the peers have for an environment variable.
func envValues(peers []peerProcess, variable string) []string {
	var found []string
	for _, n := range peers {
		if value := proc.Getenv(n.env, variable); value != "" && !slices.Contains(found, value) {
			found = append(found, value)
		}
	}
	return found
}

// startupQuietTime is how long after its newest process a desktop counts as fully started.
const startupQuietTime = 5 * time.Second

// isStarting reports whether the window manager or session bus may still start, as opposed to this being a bare X server.
func isStarting(serverPID int, peers []peerProcess) bool {
	server, seen := proc.Inspect(serverPID)
	if parent, _ := proc.Inspect(server.Parent); seen && parent.Name == "xvfb-run" {
		return false
	}
	return seen && server.Age() < startupQuietTime || slices.ContainsFunc(peers, func(n peerProcess) bool {
		// A session manager, such as xfce4-session, may take a while to start the rest.
		return n.Age() < startupQuietTime || strings.Contains(n.Name, "session") && n.Age() < defaultBootTimeout
	})
}
