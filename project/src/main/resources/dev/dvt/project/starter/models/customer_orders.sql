-- A federated model: it is written in DuckDB's dialect, and joins a file to a table of the warehouse.
{{ config(materialized='f_table', unique_key='order_id') }}

select orders.order_id, orders.ordered_on, orders.amount, customers.name, customers.region
from {{ source('shop', 'orders') }} as orders
join {{ ref('customers') }} as customers using (customer_id)
