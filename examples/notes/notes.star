"""Tests a web app that kasmstar.yaml starts as a service, and signs in only once.

Run it with `kasmstar run examples/notes`. It needs python3.
"""

load("lib/account.star", "signed_in")

def open_notes():
    browse("/", state = signed_in(), expect = "Notes of Ann")

def no_page_errors():
    expect_equal(web.console("error"), [])

before_each(open_notes)
after_each(no_page_errors)

def adds_a_note(text):
    # The tests share the server, so each adds a note of its own.
    note = unique(text)
    fill(by.label("Note"), note)
    click("Add", expect = by.role("listitem").filter(text = note))

test(adds_a_note, cases = {"plain": "Buy milk", "markup": "<b>Grüße</b>"})

def test_a_stranger_must_sign_in():
    browse("/", player = "stranger")
    expect(by.role("button", "Sign in"))
