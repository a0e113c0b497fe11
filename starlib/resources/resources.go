// Package resources opens a scenario's desktops, browsers and video recordings on first use, and keeps them for the rest of
// the session. It declares no builtins.
package resources
