package dev.dvt.connectors.duckdb;

import dev.dvt.connectors.testing.ConnectorContract;
import dev.dvt.connectors.testing.Gap;
import dev.dvt.connectors.testing.NativeType;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.types.Kind;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

class DuckDbContractTest extends ConnectorContract {
    static TestingDatabase database(Path project) {
        return TestingDatabase.inFile(
                new Output("local", "duckdb", Map.of("path", "shop.duckdb"), project),
                "jdbc:duckdb:" + project.resolve("shop.duckdb"));
    }

    @Override
    protected TestingDatabase createDatabase(Path project) {
        return database(project);
    }

    @Override
    public Set<Gap> gaps() {
        return Set.of(Gap.NO_USERS);
    }

    @Override
    public Fidelity pushdown(Kind kind, Filter.Operator operator) {
        return Fidelity.EXACT;
    }

    @Override
    public List<NativeType> nativeTypes() {
        return List.of(
                NativeType.of("ENUM('zinc', 'iron')", "'zinc'", "'zinc'").and("'iron'", "'iron'"),
                NativeType.of("ENUM('b', 'a')[]", "['a', NULL]", "['a', NULL]"),
                NativeType.of("VARCHAR COLLATE nocase", "'a'", "'a'")
                        .and("'A'", "'A'")
                        .and("'B'", "'B'"),
                NativeType.of("INTEGER[2]", "[1, 2]", "[1, 2]"),
                NativeType.of("TIMESTAMP_S", "'2024-02-29 01:02:03'", "TIMESTAMP '2024-02-29 01:02:03'"),
                NativeType.of("BIT", "'0101'", "'0101'"),
                NativeType.of("BIGNUM", "repeat('9', 50)", "repeat('9', 50)"),
                NativeType.of("UNION(n INTEGER, s VARCHAR)", "7", "'7'").landingAs("VARCHAR"),
                NativeType.of("TIME_NS", "'01:02:03.000004'", "TIME '01:02:03.000004'"),
                NativeType.unreadable("TIME_NS", "'01:02:03.000004005'"),
                NativeType.of("TIMESTAMPTZ_NS", "'2024-02-29 01:02:03+04'", "TIMESTAMPTZ '2024-02-28 21:02:03+00'"),
                NativeType.unreadable("TIMESTAMPTZ_NS", "'2024-02-29 01:02:03.000000001+00'"));
    }
}
