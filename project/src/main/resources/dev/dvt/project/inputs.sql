{# In DuckDB's dialect every source and ref has a schema of its own under the catalog dvt_inputs. #}

{% macro dvt_ref() %}
  {% set relation = builtins.ref(*varargs, **kwargs) %}
  {% if execute and not relation.is_cte %}
    {% for id in model.depends_on.nodes if id in graph.nodes %}
      {% set node = graph.nodes[id] %}
      {% if (node.database, node.schema, node.alias) == (relation.database, relation.schema, relation.identifier) %}
        {{ return(dvt_input(id, 'ref', relation.identifier)) }}
      {% endif %}
    {% endfor %}
  {% endif %}
  {{ return(relation) }}
{% endmacro %}

{% macro dvt_source(source_name, table_name) %}
  {% set relation = builtins.source(source_name, table_name) %}
  {% if execute %}
    {% for id in model.depends_on.nodes if id in graph.sources %}
      {% set node = graph.sources[id] %}
      {% if (node.source_name, node.name) == (source_name, table_name) %}
        {{ return(dvt_input(id, source_name, node.identifier)) }}
      {% endif %}
    {% endfor %}
  {% endif %}
  {{ return(relation) }}
{% endmacro %}

{# Where DVT has handed over a query for the input, macros find it as a view. #}
{% macro dvt_input(id, prefix, identifier) %}
  {% set key = local_md5(id)[:8] %}
  {% set relation = api.Relation.create(
      database='dvt_inputs',
      schema=(prefix | replace('"', '')) ~ '_' ~ key,
      identifier=identifier | replace('"', '""'),
      quote_policy={'database': true, 'schema': true, 'identifier': true}) %}
  {% set query = env_var('DVT_INPUT_' ~ key, '') %}
  {% if query %}
    {% do dvt_view(relation, query) %}
  {% endif %}
  {{ return(relation) }}
{% endmacro %}

{% macro dvt_view(relation, query) %}
  {% do adapter.execute("attach if not exists ':memory:' as " ~ adapter.quote(relation.database)) %}
  {% do adapter.execute("set TimeZone = 'UTC'") %}
  {% do adapter.execute('create schema if not exists ' ~ relation.without_identifier()) %}
  {% do adapter.execute('create or replace view ' ~ relation ~ ' as ' ~ query) %}
{% endmacro %}
