{# Whether the hooks of this phase are due. Before the end hooks it tells them what all of the run's processes did. #}
{% macro dvt_hooks_due(phase) %}
  {% if not execute %}{{ return(true) }}{% endif %}
  {% if env_var('DVT_HOOKS', phase) != phase %}{{ return(false) }}{% endif %}
  {% if phase == 'on-run-end' and not results %}
    {% set parts = [] %}
    {% for part in range(env_var('DVT_RESULT_PARTS', '0') | int) %}
      {% do parts.append(env_var('DVT_RESULTS_' ~ part)) %}
    {% endfor %}
    {% for result in fromjson(parts | join or '[]') if result.unique_id in graph.nodes %}
      {% set node = graph.nodes[result.unique_id] %}
      {% do result.update(node=node) %}
      {% do results.append(dict(result, to_dict=result.copy)) %}
      {% if result.status == 'success' and node.relation_name and '__dvt_on_' not in node.schema %}
        {% if node.schema not in schemas %}{% do schemas.append(node.schema) %}{% endif %}
        {% if (node.database, node.schema) not in database_schemas %}
          {% do database_schemas.append((node.database, node.schema)) %}
        {% endif %}
      {% endif %}
    {% endfor %}
  {% endif %}
  {{ return(true) }}
{% endmacro %}
