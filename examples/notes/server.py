"""A small web app with a sign-in, which stands in for yours. Any name will do, with the password "open sesame"."""

import html
import os
import secrets
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

SIGN_IN = """<h1>Welcome</h1><form method=post action=/sign-in>
<label>Name <input name=name></label> <label>Password <input name=password type=password></label>
<button>Sign in</button></form>"""
NOTES = """<h1>Notes of {name}</h1><ul>{items}</ul>
<form method=post action=/notes><label>Note <input name=note></label> <button>Add</button></form>
<form method=post action=/close><button>Close account</button></form>"""

names_by_session = {}
notes_by_name = {}


class Handler(BaseHTTPRequestHandler):
    def user(self):
        session = SimpleCookie(self.headers.get("Cookie", "")).get("session")
        name = names_by_session.get(session and session.value)
        return name if name in notes_by_name else None

    def do_GET(self):
        name = self.user()
        if self.path == "/sign-in":
            self.page(SIGN_IN)
        elif name:
            items = "".join(f"<li>{html.escape(note)}" for note in notes_by_name[name])
            self.page(NOTES.format(name=html.escape(name), items=items))
        else:
            self.redirect("/sign-in")

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        name, cookie = self.user(), None
        if self.path == "/sign-in" and form.get("name") and form.get("password") == "open sesame":
            session = secrets.token_hex()
            names_by_session[session] = form["name"]
            notes_by_name.setdefault(form["name"], [])
            cookie = f"session={session}; HttpOnly"
        elif self.path == "/notes" and name and form.get("note"):
            notes_by_name[name].append(form["note"])
        elif self.path == "/close" and name:
            del notes_by_name[name]
        self.redirect("/", cookie)

    def page(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"<!doctype html><title>Notes</title>{body}".encode())

    def redirect(self, path, cookie=None):
        self.send_response(303)
        self.send_header("Location", path)
        if cookie:
            self.send_header("Set-Cookie", cookie)
        self.end_headers()


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
