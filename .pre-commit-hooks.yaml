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
