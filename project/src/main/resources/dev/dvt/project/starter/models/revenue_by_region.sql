-- A standard model: dbt runs it on the default target, in that engine's dialect.
{{ config(materialized='view') }}

select region, count(*) as orders, sum(amount) as revenue
from {{ ref('customer_orders') }}
group by region
