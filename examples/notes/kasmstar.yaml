services:
  notes:
    command: python3 server.py
    env:
      PORT: 8417
    ready: http://127.0.0.1:8417/sign-in
web:
  base_url: http://127.0.0.1:8417
