// Package bundles builds the scripts and style sheets that the binary embeds.
// They are committed in folders named generated, and make generate rewrites them.
//
// All of its code is in a test file, so that nothing can link esbuild into the binary.
package bundles
