services:
  till:
    command: echo open; exec sleep 600
    ready: open
variants:
  english:
    web: {locale: en-GB}
