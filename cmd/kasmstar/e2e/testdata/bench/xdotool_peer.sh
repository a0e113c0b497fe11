#!/bin/sh
# xdotool_peer.sh TEXT: types into mousepad with no delay, and reads it back from the clipboard.
set -eu

eventually() {
	tries=0
	until "$@"; do
		[ $((tries += 1)) -lt 5000 ] || exit 1
		sleep 0.004
	done
}
in_front() { xdotool getactivewindow getwindowname 2>/dev/null | grep -q Mousepad; }
on_clipboard() { [ "$(xclip -out -selection clipboard 2>/dev/null)" = "$1" ]; }

mousepad &
trap "kill $!" EXIT
eventually in_front
xdotool type --delay 0 "$1"
xdotool key --delay 0 ctrl+a ctrl+c
eventually on_clipboard "$1"
