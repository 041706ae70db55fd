version: 2

models:
  - name: customer_orders
    description: Each order, with its customer.
    columns:
      - name: order_id
        data_tests: [unique, not_null]
  - name: revenue_by_region
    columns:
      - name: region
        data_tests: [unique, not_null]
