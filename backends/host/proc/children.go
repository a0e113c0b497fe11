package proc

// HasChildren reports whether this process has a child that has not been reaped. After Subreap, false means that no
// descendant is left. Unlike a scan of /proc, it cannot miss a daemon that is just forking.
func HasChildren() bool {
	some, _ := peekChildren()
	return some
}
