package dev.dvt.connectors.postgres;

import dev.dvt.connectors.testing.ConnectorContract;
import dev.dvt.connectors.testing.NativeType;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.types.Kind;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;

class PostgresContractTest extends ConnectorContract {
    @Override
    protected TestingDatabase createDatabase(Path projectDirectory) {
        return TestingPostgres.createDatabase(projectDirectory);
    }

    @Override
    public OptionalInt longestName() {
        return OptionalInt.of(63);
    }

    @Override
    public Set<String> refusedSamples() {
        return Set.of("text with nul", "timestamp_ns");
    }

    @Override
    public Fidelity pushdown(Kind kind, Filter.Operator operator) {
        return operator.isNullTest()
                        || !Set.of(Kind.BLOB, Kind.JSON, Kind.TIMETZ, Kind.INTERVAL, Kind.LIST)
                                .contains(kind)
                ? Fidelity.EXACT
                : Fidelity.NONE;
    }

    @Override
    public List<NativeType> nativeTypes() {
        bench().database()
                .execute(
                        "CREATE TYPE \"Mood\" AS ENUM ('slow', 'fast')",
                        "CREATE TYPE pair AS (a int, b text)",
                        "CREATE DOMAIN kilos AS numeric(9, 3)",
                        "CREATE DOMAIN heavy AS kilos",
                        "CREATE DOMAIN tags AS varchar(3)[]",
                        "CREATE EXTENSION citext",
                        "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)");
        return List.of(
                NativeType.of("char(4)", "'a'", "'a'")
                        .and("E'a\\t'", "'a' || chr(9)")
                        .and("' b'", "' b'"),
                NativeType.of("bpchar", "'a  '", "'a'").landingAs("text"),
                NativeType.of("text COLLATE \"en-x-icu\"", "'a'", "'a'")
                        .and("'B'", "'B'")
                        .and("'é'", "'é'"),
                NativeType.of("text COLLATE blind", "'e'", "'e'")
                        .and("'E'", "'E'")
                        .and("'é'", "'é'"),
                NativeType.of("citext", "'a'", "'a'")
                        .and("'A'", "'A'")
                        .and("'B'", "'B'")
                        .landingAs("text"),
                NativeType.of("\"Mood\"", "'slow'", "'slow'")
                        .and("'fast'", "'fast'")
                        .landingAs("text"),
                NativeType.of("\"Mood\"[]", "'{slow,NULL}'", "['slow', NULL]").landingAs("text[]"),
                NativeType.of("pair", "ROW(1, 'x')", "'(1,x)'")
                        .and("ROW(NULL, NULL)", "'(,)'")
                        .landingAs("text"),
                NativeType.of("heavy", "2.375", "2.375::DECIMAL(9,3)").landingAs("numeric(9,3)"),
                NativeType.of("heavy[]", "'{2.375}'", "[2.375::DECIMAL(9,3)]").landingAs("numeric(9,3)[]"),
                NativeType.of("tags", "'{a,NULL}'", "['a', NULL]")
                        .and("'{}'", "[]")
                        .landingAs("character varying(3)[]"),
                NativeType.of("money", "80000000000000000.03", "80000000000000000.03::DECIMAL(19,2)")
                        .and("-1.5", "-1.5"),
                NativeType.of("numeric(3,-2)", "12300", "12300::DECIMAL(5,0)").landingAs("numeric(5,0)"),
                NativeType.of("numeric(2,5)", "0.00012", "0.00012::DECIMAL(5,5)")
                        .landingAs("numeric(5,5)"),
                NativeType.of("real", "0.1", "0.1::FLOAT").and("'NaN'", "'NaN'").and("'-Infinity'", "'-Infinity'"),
                NativeType.of("oid", "4000000000", "4000000000::BIGINT"),
                NativeType.of("date", "'infinity'", "'infinity'::DATE").and("'-infinity'", "'-infinity'"),
                NativeType.of("timestamptz(3)", "'-infinity'", "'-infinity'::TIMESTAMPTZ"),
                NativeType.of("time", "'24:00'", "'24:00'::TIME"),
                NativeType.of("timetz", "'07:30:00.5-09:30'", "'07:30:00.5-09:30'::TIMETZ"),
                NativeType.of("interval day to second(3)", "'-3 days 3000 hours'", "'-3 days 3000 hours'::INTERVAL"),
                NativeType.of("json", "'{\"a\":1, \"a\":2}'", "'{\"a\":1, \"a\":2}'::JSON"),
                NativeType.of("jsonb", "'{\"a\":[1]}'", "'{\"a\": [1]}'::JSON"),
                NativeType.of("jsonb[]", "ARRAY['1'::jsonb]", "['1'::JSON]"),
                NativeType.of("inet", "'10.0.0.1'", "'10.0.0.1'").and("'10.0.0.0/8'", "'10.0.0.0/8'"),
                NativeType.of("bit(3)", "B'101'", "'101'"),
                NativeType.of("int4range[]", "ARRAY[int4range(1, 3)]", "['[1,3)']"),
                NativeType.of("point", "'(0.1,2)'", "'(0.1,2)'"),
                NativeType.of("int2vector", "'1 2'", "'1 2'").landingAs("text"),
                NativeType.unreadable("numeric(5,2)", "'NaN'"),
                NativeType.unreadable("timestamp", "'294276-01-01'"),
                NativeType.unreadable("int[]", "'{{1},{2}}'"),
                NativeType.unreadable("int[]", "'[0:1]={1,2}'"));
    }
}
