-- Lands the customers in SQLite, which plays the part of a CRM for the models that follow.
{{ config(materialized='f_table', target='crm') }}

select customer_id, name, region
from {{ ref('raw_customers') }}
