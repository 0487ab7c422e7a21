version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - misspell
    - nilerr
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    presets:
      - std-error-handling
  settings:
    misspell:
      ignore-rules: [thrid] # X-GM-THRID, a header of Takeout's
    staticcheck:
      # ST1005: tool errors are whole sentences, written for the model that reads them.
      checks: [all, -ST1005]
formatters:
  enable:
    - gofmt
