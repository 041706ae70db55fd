{# Where a node lands. The macro dvt_outputs, written beside these, gives each other output's schema and mark. #}

{# dbt also names the exports of a saved query, whose config is no mapping. #}
{% macro dvt_config(node) %}
  {{ return(node.config if node and node.config and node.config.get is defined else none) }}
{% endmacro %}

{% macro dvt_setting(node, key, otherwise) %}
  {% set config = dvt_config(node) %}
  {% if not config %}{{ return(otherwise) }}{% endif %}
  {% set meta = config.get('meta') or {} %}
  {% set materialized = meta.get('materialized') ~ ' ' ~ config.get('materialized') %}
  {% set is_federated = modules.re.search('\\b(f|federated|federation)_(table|incremental)\\b', materialized) %}
  {{ return(otherwise or (meta.get(key) if is_federated else none) or otherwise) }}
{% endmacro %}

{% macro dvt_is_stand_in(node) %}
  {{ return(node and (node.name | string).startswith('dvt_hooks_')) }}
{% endmacro %}

{% macro dvt_output(node) %}
  {% set config = dvt_config(node) %}
  {% if not config %}{{ return(none) }}{% endif %}
  {{ return(dvt_outputs().get((config.get('target') or (config.get('meta') or {}).get('target')) | string)) }}
{% endmacro %}

{# The mark keeps apart two models that have one name on two outputs, which dbt would take for one relation. #}
{% macro dvt_schema(generate, custom, node) %}
  {% if dvt_is_stand_in(node) %}{{ return(custom) }}{% endif %}
  {% set output = dvt_output(node) %}
  {% set own = target.schema %}
  {% do target.update(schema=output.schema if output else own) %}
  {% set schema = generate(dvt_setting(node, 'schema', custom), node) %}
  {% do target.update(schema=own) %}
  {{ return((schema | trim) ~ output.mark if output else schema) }}
{% endmacro %}

{# dbt lists the schemas of all nodes on the default target, where another output's database does not exist. #}
{% macro dvt_database(generate, custom, node) %}
  {% if dvt_is_stand_in(node) %}{{ return(custom) }}{% endif %}
  {{ return(generate(none if dvt_output(node) else dvt_setting(node, 'database', custom), node)) }}
{% endmacro %}

{% macro dvt_alias(generate, custom, node) %}
  {% if dvt_is_stand_in(node) %}{{ return(custom) }}{% endif %}
  {{ return(generate(dvt_setting(node, 'alias', custom), node)) }}
{% endmacro %}
