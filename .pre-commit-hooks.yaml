- id: mbhmpi-check
  name: mbhmpi check
  description: Lints rule files and runs their examples
  entry: mbhmpi check
  language: python
  files: \.mbr$
  require_serial: true

- id: mbhmpi-fmt
  name: mbhmpi fmt
  description: Formats rule files
  entry: mbhmpi fmt
  language: python
  files: \.mbr$

- id: mbhmpi-scan
  name: mbhmpi scan
  description: Finds the mistakes of the packs that `args` names with --rules, and mends them with --fix
  entry: mbhmpi scan
  language: python
  types: [python]
  require_serial: true
