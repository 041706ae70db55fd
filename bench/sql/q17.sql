-- Yearly revenue from unusually small orders of one brand and container.
select sum(l_extendedprice) / 7.0 as avg_yearly
from {lineitem}, {part}
where p_partkey = l_partkey and p_brand = 'Brand#23' and p_container = 'LG BOX'
  and l_quantity < (select 0.2 * avg(l_quantity) from {lineitem} where l_partkey = p_partkey)
