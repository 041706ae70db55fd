{# What dbt would ask its database or its flags, which in DuckDB's dialect only DVT knows. #}

{% macro dvt_is_incremental() %}
  {% if not execute %}{{ return(false) }}{% endif %}
  {% set materialized = (model.config.get('meta') or {}).get('materialized') ~ ' ' ~ model.config.materialized %}
  {% set first_runs = env_var('DVT_FIRST_RUNS', 'all') %}
  {{ return('_incremental' in materialized and first_runs != 'all' and local_md5(model.unique_id)[:8] not in first_runs) }}
{% endmacro %}

{% macro dvt_should_store_failures() %}
  {% set own = config.get('store_failures') %}
  {{ return(own if own is not none else execute and env_var('DVT_STORE_FAILURES', '') == 'true') }}
{% endmacro %}

{# Makes the model that stands in for a node's hooks look like that node, on that node's output. #}
{% macro dvt_stand_in(id, fields) %}
  {% if execute %}
    {% do model.update(graph.nodes[id]) %}
    {% do target.update(fields) %}
  {% endif %}
{% endmacro %}

{# A unit test's fixture takes its types from the relation that it replaces. #}
{% macro dvt_get_fixture_sql(rows, column_name_to_data_types) %}
  {% if execute and not column_name_to_data_types %}
    {% set columns = env_var('DVT_FIXTURE_' ~ local_md5(this.identifier | lower)[:8], '') %}
    {% if columns %}
      {% do adapter.execute("attach if not exists ':memory:' as " ~ adapter.quote(this.database)) %}
      {% do adapter.execute('create schema if not exists ' ~ this.without_identifier()) %}
      {% do adapter.execute('create or replace table ' ~ this ~ ' as select ' ~ columns ~ ' limit 0') %}
    {% endif %}
  {% endif %}
  {{ return(dbt.get_fixture_sql(rows, column_name_to_data_types)) }}
{% endmacro %}
