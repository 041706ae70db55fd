-- The hundred dearest orders among those of a very large quantity.
select c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity) as total_quantity
from {customer}, {orders}, {lineitem}
where c_custkey = o_custkey and o_orderkey = l_orderkey
  and o_orderkey in (select l_orderkey from {lineitem} group by l_orderkey having sum(l_quantity) > 300)
group by c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice
order by o_totalprice desc, o_orderdate
limit 100
