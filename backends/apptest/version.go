package apptest

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Version is a toolkit's version, such as "4.18" or "6.8.2". The empty one comes before all others.
type Version string

// Before reports whether a version is older than another.
func (v Version) Before(other Version) bool { return slices.Compare(v.numbers(), other.numbers()) < 0 }

func (v Version) numbers() (numbers []int) {
	for part := range strings.SplitSeq(string(v), ".") {
		number, _ := strconv.Atoi(part)
		numbers = append(numbers, number)
	}
	return numbers
}

// versionScripts holds Python code that prints the version, for each toolkit whose versions the tests tell apart.
var versionScripts = map[Toolkit]string{
	GTK4:    "from ctypes import CDLL; print(4, CDLL('libgtk-4.so.1').gtk_get_minor_version(), sep='.')",
	Qt6:     "from PyQt6.QtCore import qVersion; print(qVersion())",
	QtQuick: "from PyQt6.QtCore import qVersion; print(qVersion())",
}

// InstalledVersion returns the version of the toolkit that a build of Shop runs on, or "" if no test depends on that.
func InstalledVersion(tb testing.TB, toolkit Toolkit) Version {
	tb.Helper()
	script, known := versionScripts[toolkit]
	if !known {
		return ""
	}
	output, err := exec.Command(Python(toolkit), "-c", script).Output()
	if err != nil {
		tb.Fatalf("cannot read the version of %s: %v", toolkit, err)
	}
	return Version(strings.TrimSpace(string(output)))
}
