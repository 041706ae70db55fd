package dev.dvt.project;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dvt.federation.store.Json;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PurityTest {
    private static final Map<String, String> MACROS = Map.of(
            "cents", "{% macro cents(column, scale=2) -%}{{ column }} / {{ 10 ** scale }}{%- endmacro %}",
            "stamp", "{% macro stamp() %}{{ return(adapter.dispatch('stamp', 'tools')()) }}{% endmacro %}",
            "default__stamp", "{% macro default__stamp() %}'{{ invocation_id }}'{% endmacro %}",
            "hash", "{% macro hash(x) %}{{ adapter.dispatch('hash')(x) }}{% endmacro %}",
            "duckdb__hash", "{% macro duckdb__hash(x) %}md5({{ x }}){% endmacro %}",
            "postgres__hash", "{% macro postgres__hash(x) %}{{ adapter.execute(x) }}{% endmacro %}");

    private static boolean isPure(String code) {
        ObjectNode manifest = Json.MAPPER.createObjectNode();
        MACROS.forEach((name, sql) -> manifest.withObjectProperty("macros")
                .putObject(name)
                .put("name", name)
                .put("package_name", "tools")
                .put("macro_sql", sql));
        manifest.withObjectProperty("nodes").putObject("model").put("raw_code", code);
        Map<String, Object> vars = Map.of("plain", "{{ target.name }}", "shop", Map.of("day", "{{ run_started_at }}"));
        return new Purity(manifest, List.of(vars)).judge("model").pure();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select run_started_at, random() from {{ ref('a') }}",
                "{{ config(meta={'a': {'b': 1}}, alias='run_query') }} {{ var('plain') }} {{ env_var('A') }}",
                "{% set names = ['a'] %}{% for n, m in zip(names, names) if n is not none %}{{ n | upper }}{% endfor %}",
                "{{ cents('x', scale=3) }} {{ tools.hash(this.name) }} {{ model.name }} {{ adapter.quote('x') }}",
                "{# {{ invocation_id }} #} {% raw %}{{ invocation_id }}{% endraw %}"
            })
    void allows(String code) {
        assertThat(isPure(code)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{{ run_started_at }}",
                "{%- set run_started_at = run_started_at -%}",
                "{{ {'a': {'b': '}}'}}['a'] ~ invocation_id }}",
                "{{ modules.datetime.date.today() }}",
                "{% set m = modules %}",
                "{{ adapter.get_columns_in_relation(this) }}",
                "{{ adapter.dispatch('ha' ~ 'sh')('x') }}",
                "{{ tools.stamp() }}",
                "{{ tools['stamp']() }}",
                "{% set call_later = stamp %}",
                "{{ var('day') }}",
                "{{ var('d' ~ 'ay') }}",
                "{{ [1, 2] | random }}",
                "{{ [[1, 2]] | map('random') | first }}",
                "{{ flags.FULL_REFRESH }}",
                "{{ something_new() }}"
            })
    void refuses(String code) {
        assertThat(isPure(code)).isFalse();
    }
}
