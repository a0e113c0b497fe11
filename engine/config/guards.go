package config

import "kasmstar/report/guard"

// Guards returns the policy of a listener.
func (t Transport) Guards() guard.Policy {
	return guard.Policy{BindHost: t.BindAddr, Token: t.Token, TokenOnLoopback: t.ObserveTokenRequired, AnyHost: !t.MCPLocalhostProtection}
}
