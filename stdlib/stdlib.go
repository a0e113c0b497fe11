// Package stdlib embeds the recipes that scenarios load as "@std/...".
package stdlib

import "embed"

// Files holds the library's .star files.
//
//go:embed *.star
var Files embed.FS
