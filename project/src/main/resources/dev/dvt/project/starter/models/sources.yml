version: 2

sources:
  - name: shop
    config:
      meta:
        connection: landing # An output of profiles.yml
    tables:
      - name: orders
