-- A standard model again, over the federated one.
{{ config(materialized='view') }}

select region, count(*) as orders, sum(amount) as revenue
from {{ ref('order_details') }}
group by region
