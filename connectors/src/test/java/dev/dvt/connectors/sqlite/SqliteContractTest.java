package dev.dvt.connectors.sqlite;

import dev.dvt.connectors.testing.ConnectorContract;
import dev.dvt.connectors.testing.Gap;
import dev.dvt.connectors.testing.NativeType;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.types.Kind;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

class SqliteContractTest extends ConnectorContract {
    @Override
    protected TestingDatabase createDatabase(Path projectDirectory) {
        return TestingSqlite.createDatabase(projectDirectory);
    }

    @Override
    public Set<Gap> gaps() {
        return Set.of(Gap.NO_USERS);
    }

    @Override
    public Set<String> refusedSamples() {
        return Set.of("float nan", "double nan");
    }

    @Override
    public Fidelity pushdown(Kind kind, Filter.Operator operator) {
        // These samples hold numbers too long to be stored as numbers; SqliteReadingTest has ordinary ones.
        boolean mayHoldDigits = kind == Kind.UBIGINT || kind == Kind.DECIMAL;
        return mayHoldDigits && !operator.isNullTest() ? Fidelity.NONE : Fidelity.EXACT;
    }

    @Override
    public List<NativeType> nativeTypes() {
        return List.of(
                NativeType.of("int", "1", "1::BIGINT").and("9007199254740993", "9007199254740993"),
                NativeType.of("UNSIGNED BIG INT", "-1", "-1::BIGINT"),
                NativeType.of("tinyint", "300", "300::BIGINT").landingAs("INTEGER"),
                NativeType.of("integer", "1", "1::DOUBLE").and("2.5", "2.5").landingAs("REAL"),
                NativeType.of("integer", "10", "'10'")
                        .and("'n/a'", "'n/a'")
                        .and("9", "'9'")
                        .landingAs("TEXT"),
                NativeType.of("integer", "9007199254740993", "'9007199254740993'")
                        .and("0.1 + 0.2", "'0.30000000000000004'")
                        .landingAs("TEXT"),
                NativeType.of("bool", "1", "true").and("0", "false"),
                NativeType.of("boolean", "1", "1::BIGINT").and("2", "2").landingAs("INTEGER"),
                NativeType.of("float", "1", "1::DOUBLE").and("0.1", "0.1").and("9e999", "'inf'"),
                NativeType.of("float4", "0.1", "0.1::DOUBLE").landingAs("REAL"),
                NativeType.of("real", "1.5", "'1.5'").and("''", "''").landingAs("TEXT"),
                NativeType.of("decimal(10, 2)", "0.1", "0.1::DECIMAL(10,2)")
                        .and("3", "3")
                        .and("'-99999999.99'", "-99999999.99"),
                NativeType.of("numeric(30,2)", "1234567890123456.5", "1234567890123456.5::DECIMAL(30,2)")
                        .and("9007199254740993", "9007199254740993"),
                NativeType.of("decimal(10,2)", "0.125", "0.125::DOUBLE").landingAs("REAL"),
                NativeType.of("decimal(3,1)", "100", "100::BIGINT").landingAs("INTEGER"),
                NativeType.of("numeric", "1", "1::DOUBLE").and("2.5", "2.5"),
                NativeType.of("", "1", "1::BIGINT").landingAs("INTEGER"),
                NativeType.of("", "'007'", "'007'").and("'10'", "'10'").landingAs("TEXT"),
                NativeType.of("", "x'ff'", "unhex('ff')").and("'a'", "'a'").landingAs("BLOB"),
                NativeType.of("text collate nocase", "'abc'", "'abc'")
                        .and("'ABC'", "'ABC'")
                        .and("'Zoo'", "'Zoo'"),
                NativeType.of("text collate rtrim", "'abc'", "'abc'").and("'abc '", "'abc '"),
                NativeType.of("nvarchar(3)", "'été'", "'été'"),
                NativeType.of("varchar(3)", "'too long'", "'too long'").landingAs("TEXT"),
                NativeType.of("json", "'{\"a\": 1}'", "'{\"a\": 1}'::JSON").and("'12'", "'12'"),
                NativeType.of("json", "'{broken'", "'{broken'").landingAs("TEXT"),
                NativeType.of(
                        "uuid",
                        "'0A1B2C3D-4E5F-4071-8293-A4B5C6D7E8F9'",
                        "UUID '0a1b2c3d-4e5f-4071-8293-a4b5c6d7e8f9'"),
                NativeType.of("date", "'2023-02-28'", "DATE '2023-02-28'").and("'0001-01-01'", "'0001-01-01'"),
                NativeType.of("date", "'2023-02-30'", "'2023-02-30'").landingAs("TEXT"),
                NativeType.of("date", "'2023-02-28 10:00'", "TIMESTAMP '2023-02-28 10:00:00'")
                        .landingAs("DATETIME"),
                NativeType.of("datetime", "1700000000", "1700000000::BIGINT").landingAs("INTEGER"),
                NativeType.of("timestamp", "'2023-02-28T01:02:03'", "TIMESTAMP '2023-02-28 01:02:03'")
                        .and("'2023-02-28 01:02:03.000'", "'2023-02-28 01:02:03'")
                        .and("'2023-02-28'", "'2023-02-28'"),
                NativeType.of("datetime", "'2023-02-28 24:00:00'", "TIMESTAMP '2023-03-01'")
                        .and("'2023-03-01 00:00:00'", "'2023-03-01'"),
                NativeType.of("datetime", "'2023-02-28T01:02:03Z'", "TIMESTAMPTZ '2023-02-28 01:02:03+00'")
                        .and("'2023-02-28 01:02:03-05:30'", "'2023-02-28 06:32:03+00'")
                        .landingAs("TIMESTAMPTZ"),
                NativeType.of("datetime", "'2023-02-28 01:02:03.1234567'", "TIMESTAMP_NS '2023-02-28 01:02:03.1234567'")
                        .landingAs("TIMESTAMP_NS"),
                NativeType.of("time", "'09:30'", "TIME '09:30:00'").and("'09:30:00'", "'09:30:00'"),
                NativeType.of("time", "'25:00:00'", "'25:00:00'").landingAs("TEXT"),
                NativeType.unreadable("text", "CAST(x'c328' AS TEXT)"),
                NativeType.unreadable("text", "CAST(x'eda080' AS TEXT)"));
    }
}
