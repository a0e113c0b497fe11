#!/bin/sh
# Kasm runs this when the session starts, and again whenever it ends, so it must not end.
# kasmstar waits for the desktop by itself, and leaves its verdict in /testbench/out/DONE.
kasmstar
exec sleep infinity
