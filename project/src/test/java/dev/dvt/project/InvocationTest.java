package dev.dvt.project;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.federation.error.DvtException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InvocationTest {
    @TempDir
    Path directory;

    private Invocation parse(String line, Map<String, String> environment) {
        List<String> words = List.of(line.split(" ", -1));
        return Invocation.parse(words.getFirst(), words.subList(1, words.size()), directory, environment);
    }

    @Test
    void readsEverySpellingOfAFlag() {
        Invocation invocation =
                parse("run -s a b --select=c d -m e -xq --threads=3 -tprod --no-use-colors --exclude f", Map.of());

        assertThat(invocation.selectedTerms()).containsExactly("a", "b", "c", "d", "e");
        assertThat(invocation.value(Flag.TARGET)).contains("prod");
        assertThat(List.of(invocation.failFast(), invocation.quiet(), invocation.colors()))
                .containsExactly(true, true, false);
        assertThat(invocation.arguments(Flag.Use.SELECTION, Flag.Use.VERB))
                .isEqualTo(List.of("--select a b c d --select e --exclude f --fail-fast --threads 3".split(" ", -1)));
    }

    @Test
    void aFlagBeatsItsVariableWhichBeatsTheProject() {
        Map<String, String> environment = Map.of("DBT_TARGET", "ci", "DBT_QUIET", "1", "DBT_ENGINE_FAIL_FAST", "no");
        Invocation invocation = parse("build --no-quiet", environment)
                .within(directory, Map.of("fail_fast", true, "log_format", "json"));

        assertThat(invocation.value(Flag.TARGET)).contains("ci");
        assertThat(List.of(invocation.quiet(), invocation.failFast(), invocation.jsonLog()))
                .containsExactly(false, false, true);
    }

    @Test
    void readsTheNearestDotEnvWithoutOverriding() {
        Disk.write(directory.resolve(".env"), "export A='x # y'\nB=${A}z # note\nC=lost\n#D=1\nE=\"1\\n2\"\n");

        assertThat(parse("run", Map.of("C", "kept")).environment())
                .isEqualTo(Map.of("A", "x # y", "B", "x # yz", "C", "kept", "E", "1\n2"));
    }

    @Test
    void namesAFlagThatFederatedModelsWouldIgnore() {
        assertThat(parse("run --no-defer", Map.of()).flagForDbtNodesOnly()).isEmpty();
        assertThat(parse("run", Map.of("DBT_SAMPLE", "3 days")).flagForDbtNodesOnly())
                .contains("--sample");
        assertThat(parse("compile --no-introspect", Map.of()).flagForDbtNodesOnly())
                .contains("--no-introspect");
    }

    @Test
    void findsTheVerbPastGlobalFlags() {
        assertThat(Invocation.verbIndex(List.of("-q", "--log-format", "json", "--target=x", "run")))
                .isEqualTo(4);
        assertThat(Invocation.verbIndex(List.of("--version"))).isEqualTo(-1);
    }

    @ParameterizedTest
    @CsvSource({
        "rnu, write run",
        "run --selct a, write --select",
        "run --all, use one of",
        "run orders, put --select",
        "run -s, give the value",
        "run -s -x, give the value",
        "run --threads 0, whole number",
        "run --log-format xml, json",
        "run --full-refresh=yes, leave out",
        "docs, generate or serve"
    })
    void refusesWithAHint(String line, String hint) {
        assertThatThrownBy(() -> parse(line, Map.of()))
                .isInstanceOfSatisfying(
                        DvtException.class, error -> assertThat(error.hint()).contains(hint));
    }

    @Test
    void readsWhichWarningsAreErrors() {
        Function<String, Boolean> fails = options ->
                parse("test", Map.of("DBT_WARN_ERROR_OPTIONS", options)).failsOnWarning("LogTestResult");
        assertThat(Stream.of("{error: all}", "{include: [LogTestResult]}").map(fails))
                .containsOnly(true);
        assertThat(Stream.of("{error: [Other]}", "{error: '*', warn: [LogTestResult]}")
                        .map(fails))
                .containsOnly(false);
    }
}
