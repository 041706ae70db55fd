version: 2

models:
  - name: order_details
    description: One row for each order that was not cancelled.
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: region
        data_tests: [not_null]
