package config

import "kasmstar/report/web/listen"

// Guards returns the policy of a listener.
func (t Transport) Guards() listen.Policy {
	return listen.Policy{BindHost: t.BindAddr, Token: t.Token, TokenOnLoopback: t.ObserveTokenRequired, AnyHost: !t.MCPLocalhostProtection}
}
