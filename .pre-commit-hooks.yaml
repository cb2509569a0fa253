- id: count-macro-check
  name: count-macro check
  description: Expand CloudFormation templates that use CountMacro, and lint the result.
  entry: count-macro check --skip-unrelated
  language: python
  files: \.(json|ya?ml|template)$
  require_serial: true
