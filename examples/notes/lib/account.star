"""One account for the whole run, however many files load this."""

def sign_in():
    browse("/sign-in")
    fill(by.label("Name"), "Ann")
    fill(by.label("Password"), "open sesame")
    click("Sign in", expect = "Notes of Ann")
    return web.state()

def close_account(state):
    browse("/", state = state)
    click("Close account", expect = "Welcome")

signed_in = setup(sign_in, scope = "run", teardown = close_account)
