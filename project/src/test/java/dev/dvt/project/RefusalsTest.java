package dev.dvt.project;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One project full of faults, parsed once by real dbt. */
class RefusalsTest {
    private static TestProject project;
    private static List<Resource> nodes;

    @BeforeAll
    static void parse(@TempDir Path directory) {
        project = new TestProject(directory)
                .write("models/schema.yml", """
                        sources:
                          - {name: far, connection: away, tables: [{name: t, columns: [{name: n, data_tests: [unique]}]}]}
                          - {name: lost, connection: awya, tables: [{name: t}]}
                          - {name: slip, meta: {conection: away}, tables: [{name: t}]}
                        models:
                          - {name: fine, columns: [{name: n, data_tests: [not_null]}]}
                        unit_tests:
                          - {name: unit, model: fine, given: [], expect: {rows: [{n: 1}]}}
                        seeds:
                          - {name: sent, config: {target: away}}
                        """)
                .federated("fine", ", meta={'owner': 'ann'}", "select 1 as n")
                .federated("elsewhere", ", target='away'", "select 1")
                .federated("spaced", ", alias='a b'", "select 1")
                .federated("misspelt", ", watermark_colum='n'", "select 1")
                .federated("nowhere", ", target='mars'", "select 1")
                .federated("unrendered", ", target='unset'", "select 1")
                .federated("unknown", "", "from {{ source('lost', 't') }}")
                .federated("slipped", "", "from {{ source('slip', 't') }}")
                .federated("hooked", ", post_hook='select 1'", "select 1")
                .federated("granted", ", grants={'select': ['ann']}", "select 1")
                .federated("described", ", persist_docs={'relation': true}", "select 1")
                .federated("chunked", ", chunk_size='many'", "select 1")
                .write("models/delta.sql", "{{ config(materialized='f_incremental') }} select 1")
                .federated("indexed", ", indexes=[{'columns': ['n']}]", "select 1")
                .write(
                        "models/batched.sql",
                        "{{ config(materialized='f_incremental', incremental_strategy='microbatch') }} select 1")
                .write(
                        "models/growing.py",
                        "def model(dbt, session):\n    dbt.config(materialized='incremental')\n    return None\n")
                .write("models/typo.sql", "{{ config(materialized='f_tabel') }} select 1")
                .write("models/noted.sql", "{{ config(meta={'target': 'sales team', 'formats': 1}) }} select 1")
                .write("models/aimed.sql", "{{ config(materialized='table', target='away') }} select 1")
                .write("models/inner.sql", "{{ config(materialized='ephemeral') }} from {{ source('far', 't') }}")
                .write("models/reader.sql", "{{ config(materialized='incremental') }} from {{ ref('inner') }}")
                .write("models/follower.sql", "from {{ ref('elsewhere') }}")
                .write("models/script.py", "def model(dbt, session):\n    return None\n")
                .write("models/left.py", "def model(dbt, session):\n    dbt.config(federated=False)\n    return None\n")
                .write("snapshots/history.sql", """
                        {% snapshot history %}{{ config(strategy='check', unique_key='n', check_cols='all') }}
                        from {{ source('far', 't') }}{% endsnapshot %}""")
                .write("seeds/sent.csv", "n\n1\n")
                .write("seeds/lines.jsonl", "{}");
        try (Workspace workspace = new Workspace(project.open("build"))) {
            nodes = new Selector(workspace, project, new Step()).select().nodes();
        }
    }

    private static Resource node(String name) {
        return nodes.stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({
        "aimed, FOREIGN_TARGET, f_table",
        "reader, FOREIGN_INPUT, f_incremental",
        "follower, FOREIGN_INPUT, elsewhere on away",
        "history, FOREIGN_INPUT, snapshot that",
        "spaced, INVALID_RELATION_NAME, alias='a_b'",
        "misspelt, INVALID_CONFIG, write watermark_column",
        "slipped, INVALID_CONFIG, write connection",
        "typo, INVALID_CONFIG, write f_table",
        "chunked, INVALID_CONFIG, many",
        "nowhere, UNKNOWN_CONNECTION, mars",
        "unknown, UNKNOWN_CONNECTION, write away",
        "unrendered, INVALID_OUTPUT, NEVER_SET",
        "indexed, NOT_SUPPORTED, indexes",
        "batched, INVALID_CONFIG, microbatch",
        "growing, NOT_SUPPORTED, f_incremental"
    })
    void refuses(String name, ErrorCode code, String words) {
        assertThatThrownBy(node(name)::throwIfRefused).isInstanceOfSatisfying(DvtException.class, error -> {
            assertThat(error.code()).isEqualTo(code);
            assertThat(error.getMessage() + " " + error.hint()).contains(words);
        });
    }

    @Test
    void refusesNothingElse() {
        assertThat(nodes)
                .filteredOn(node -> node.refusal() == null)
                .extracting(Resource::name)
                .containsExactlyInAnyOrder(
                        "fine",
                        "elsewhere",
                        "noted",
                        "inner",
                        "left",
                        "not_null_fine_n",
                        "delta",
                        "hooked",
                        "granted",
                        "described",
                        "script",
                        "sent",
                        "lines",
                        "source_unique_far_t_n",
                        "unit");
    }

    @Test
    void judgesOnlyWhatIsSelected() {
        assertThatThrownBy(() -> project.prepare("build")).isInstanceOf(DvtException.class);
        try (PreparedRun run = project.prepare("run", "-s", "fine")) {
            assertThat(run.nodes()).extracting(Node::label).containsExactly("sql f_table model mart.fine");
        }
        assertThatThrownBy(() -> project.prepare("run", "-s", "fine", "--sample", "3 days"))
                .hasMessageContaining("--sample");
    }

    @Test
    void aTermThatNamesNothingIsAnError() {
        assertThatThrownBy(() -> project.prepare("run", "-q", "-s", "fine", "fnie+"))
                .hasMessage("Cannot find an enabled node for the selector: fnie+");
    }
}
