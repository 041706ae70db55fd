-- Gives a row, and so fails, if the join across engines lost or doubled an order.
select *
from (select sum(revenue) as joined from {{ ref('revenue_by_region') }})
cross join (select sum(amount) as ordered from {{ ref('orders') }})
where joined is distinct from ordered
