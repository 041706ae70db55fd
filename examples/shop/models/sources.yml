version: 2

sources:
  - name: carriers
    description: Files that the carriers drop into a folder.
    config:
      meta:
        connection: landing
    tables:
      - name: shipments
