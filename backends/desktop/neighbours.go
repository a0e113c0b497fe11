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

// neighbour is another of our user's processes on the same display. Its
// environment has what a command run by docker exec or ssh does not inherit.
type neighbour struct {
	proc.Info
	env []string
}

// neighbours lists them, the oldest first. Those that started us know no more than we do.
func neighbours(display x11.Display) []neighbour {
	number, local := display.Number()
	if !local {
		return nil
	}
	ancestors := map[int]bool{}
	for info, ok := proc.Inspect(os.Getpid()); ok && !ancestors[info.PID]; info, ok = proc.Inspect(info.Parent) {
		ancestors[info.PID] = true
	}
	var found []neighbour
	for _, info := range proc.All() {
		if info.Dead || ancestors[info.PID] || !proc.OwnedByCurrentUser(info.PID) {
			continue
		}
		env := proc.Environ(info.PID)
		if name := proc.Getenv(env, "DISPLAY"); name != "" {
			if theirs, local := (x11.Display{Name: name}).Number(); local && theirs == number {
				found = append(found, neighbour{info, env})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b neighbour) int { return cmp.Compare(a.StartTime, b.StartTime) })
	return found
}

// values lists the different values that neighbours have for a variable.
func values(neighbours []neighbour, variable string) []string {
	var found []string
	for _, n := range neighbours {
		if value := proc.Getenv(n.env, variable); value != "" && !slices.Contains(found, value) {
			found = append(found, value)
		}
	}
	return found
}

// settleTime is how long after its last new process a desktop counts as having all that it will get.
const settleTime = 5 * time.Second

// stillStarting tells a desktop whose window manager or bus is yet to come from a bare X server.
func stillStarting(serverPID int, neighbours []neighbour) bool {
	server, seen := proc.Inspect(serverPID)
	if parent, _ := proc.Inspect(server.Parent); seen && parent.Name == "xvfb-run" {
		return false
	}
	return seen && server.Age() < settleTime || slices.ContainsFunc(neighbours, func(n neighbour) bool {
		// A session manager, such as xfce4-session, may take a while to start the rest.
		return n.Age() < settleTime || strings.Contains(n.Name, "session") && n.Age() < defaultBoot
	})
}
