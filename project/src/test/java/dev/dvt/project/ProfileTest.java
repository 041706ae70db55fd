package dev.dvt.project;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.federation.connector.Output;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProfileTest {
    private TestProject project;

    @BeforeEach
    void create(@TempDir Path directory) {
        project = new TestProject(directory);
    }

    private Project withOutput(String fields, String... words) {
        project.write("profiles.yml", "shop:\n  target: home\n  outputs:\n    home:\n" + fields.indent(6));
        return project.open(words.length == 0 ? new String[] {"run"} : words);
    }

    @Test
    void rendersJinjaAsDbtDoes() {
        project.environment.putAll(Map.of("PORT", "5433", "WORD", "{{ 1 + 1 }}<é>", "STAGE", "ci"));
        Output output =
                withOutput("""
                        type: postgres
                        port: "{{ env_var('PORT') | as_number }}"
                        retries: "{{ env_var('RETRIES', 2) | int }}"
                        user: "{{ env_var('WHO', 'ann') }}"
                        role: "a{{ env_var('WORD') }}"
                        schema: "{% if env_var('STAGE') == 'ci' %}ci_{{ var('branch') | upper }}{% endif %}"
                        secure: "{{ (env_var('STAGE') != 'dev') | as_bool }}"
                        hosts: "{{ env_var('HOSTS', '[a, b]') | as_native }}"
                        password: "p{{a%}ss"
                        """, "run", "--vars", "{branch: fix}").profile().defaultOutput();

        assertThat(output.integer("port")).contains(5433);
        assertThat(output.fields().get("retries")).isInstanceOf(Number.class);
        assertThat(output.fields())
                .containsAllEntriesOf(Map.of(
                        "user", "ann",
                        "role", "a{{ 1 + 1 }}<é>",
                        "schema", "ci_FIX",
                        "secure", true,
                        "hosts", List.of("a", "b"),
                        "password", "p{{a%}ss"));
    }

    @Test
    void anOutputFailsOnlyWhenUsed() {
        Profile profile = project.open("run").profile();

        assertThat(profile.defaultOutput().name()).isEqualTo("home");
        assertThatThrownBy(() -> profile.output("unset")).hasMessageContainingAll("unset", "NEVER_SET");
        assertThatThrownBy(() -> project.open("run", "-t", "hmoe").profile()).hasMessageContaining("hmoe");
    }

    @Test
    void brokenYamlIsNotQuoted() {
        assertThatThrownBy(() -> withOutput("password: \"Hunter-22\\q").profile())
                .hasMessageContaining("line 5")
                .hasMessageNotContaining("Hunter")
                .hasNoCause();
    }

    @Test
    void secretsReachDbtOnlyThroughItsEnvironment() {
        project.environment.put("DBT_ENV_SECRET_HOST", "db.internal");
        Project opened = withOutput("""
                type: other
                host: "{{ env_var('DBT_ENV_SECRET_HOST') }}"
                user: ann
                pass: 90210555
                token: test
                url: "https://ann:Url-Secret1@localhost/x"
                keyfile_json: {private_key: "BEGIN\\nKEY-MATERIAL"}
                """);
        Path folder = project.directory.resolve("generated");
        DbtProcess process = opened.process(
                new Dbt(Path.of("dbt"), List.of()), folder, opened.profile().defaultOutput());

        List<String> secrets = List.of("db.internal", "90210555", "Url-Secret1", "KEY-MATERIAL");
        assertThat(Disk.readText(folder.resolve("profiles.yml")))
                .contains("\"ann\"", "DBT_ENV_SECRET_")
                .doesNotContain(secrets)
                .doesNotContain("test");
        assertThat(process.environment().values()).contains("90210555", "test", "BEGIN\nKEY-MATERIAL");
        assertThat(opened.redact("db.internal 90210555 Url-Secret1 BEGIN\\nKEY-MATERIAL"))
                .doesNotContain(secrets);
        assertThat(opened.redact("START test with password=test")).isEqualTo("START test with password=*****");
    }

    @Test
    void readsSettings() {
        project.write(
                "dvt_project.yml",
                "version: 1\nfederation_direct: false\nfederation_memory_limit: 2GB\nai_enabled: on");
        Settings settings = project.open("run").settings();

        assertThat(settings.direct()).isFalse();
        assertThat(settings.memoryLimit()).isEqualTo("2GB");
        assertThat(settings.notes()).singleElement().asString().contains("ai_enabled");
    }

    @ParameterizedTest
    @CsvSource({
        "federation_dirct, true",
        "federation_direct, maybe",
        "federation_memory_limit, 5",
        "store, [a]",
        "version, 2"
    })
    void refusesSettings(String key, String value) {
        project.write("dvt_project.yml", key + ": " + value);

        assertThatThrownBy(() -> project.open("run")).hasMessageContaining(key);
    }
}
