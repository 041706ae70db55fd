{# What dbt would ask its database or its flags, which in DuckDB's dialect only DVT knows. #}

{% macro dvt_is_incremental() %}
  {% if not execute %}{{ return(false) }}{% endif %}
  {% set materialized = (model.config.get('meta') or {}).get('materialized') ~ ' ' ~ model.config.materialized %}
  {% set first_runs = env_var('DVT_FIRST_RUNS', 'all') %}
  {% set key = local_md5(model.unique_id)[:8] %}
  {% set incremental = '_incremental' in materialized and first_runs != 'all' and key not in first_runs %}
  {% if incremental and env_var('DVT_INPUT_' ~ key, '') %}
    {% do dvt_view(this, env_var('DVT_INPUT_' ~ key)) %}
  {% endif %}
  {{ return(incremental) }}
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
    {% set columns = env_var('DVT_FIXTURE_' ~ local_md5(model.unique_id.split('.')[2])[:8], '') %}
    {% if columns %}
      {% do dvt_view(this, 'select ' ~ columns ~ ' limit 0') %}
    {% endif %}
  {% endif %}
  {{ return(dbt.get_fixture_sql(rows, column_name_to_data_types)) }}
{% endmacro %}
