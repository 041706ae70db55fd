-- A standard model: dbt runs it on the default target.
{{ config(materialized='table') }}

select order_id, customer_id, ordered_on, cast(amount as decimal(10, 2)) as amount
from {{ ref('raw_orders') }}
where status <> 'cancelled'
