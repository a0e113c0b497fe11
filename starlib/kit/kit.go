// Package kit holds what every group of builtins shares: helpers that declare
// parameters, the common parameter types, and conversions to Starlark values.
package kit
