version: "2"

run:
  build-tags: [llama, soak, bench, apps, gtk4, dist]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    lll:
      line-length: 140
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # A setting's line of the reference is in its struct tag, which Go cannot split.
      - linters: [lll]
        path: ^engine/config/
        source: ' doc:"'

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [kasmstar]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
