// Package resources opens a scenario's desktops, browsers and videos on first use.
// It declares no builtin.
package resources
