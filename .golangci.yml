version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - nolintlint
    - revive
    - unconvert
    - wastedassign
  settings:
    errcheck:
      exclude-functions: # there is nowhere to report a failure to print
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    errorlint:
      errorf: false
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      checks: [all, "-ST1005", "-QF*"] # ST1005: errors end in a sentence that gives the remedy
    revive:
      rules:
        - name: blank-imports
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
          arguments: [disable-stuttering-check]
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unexported-return
        - name: unreachable-code
        - name: unused-parameter
        - name: var-declaration
  exclusions:
    rules:
      # Internal packages document what needs explaining; public ones document everything.
      - path: (^|/)internal/
        linters: [revive]
        text: "^exported: "

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
