package dev.dvt.connectors.mysql;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.testing.ContractSubject;
import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.connectors.testing.TestingServer;
import dev.dvt.federation.connector.Annotations;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Hooks;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.types.Column;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Deltas, grants and comments on tables that users have changed. */
interface IncrementCases extends ContractSubject {
    Delta MERGE = new Delta(Delta.Strategy.MERGE, List.of("tag"), List.of("version"));
    Delta REPLACE = new Delta(Delta.Strategy.DELETE_INSERT, List.of("tag"), List.of());

    @Test
    default void matchesByBytesUnderAnyCollationAndIndex() {
        for (String index : List.of("", ", KEY (tag)", ", KEY (tag(1))")) {
            for (Delta delta : List.of(MERGE, REPLACE)) {
                String table = bench().newName();
                bench().database()
                        .execute(
                                "CREATE TABLE " + table + " (version int, tag varchar(5) CHARACTER SET latin1" + index
                                        + ")",
                                "INSERT INTO " + table + " VALUES (1, 'É'), (2, 'é'), (3, 'é '), (4, 'e'), (5, NULL)");
                applyTags(table, "(6, 'é'), (7, NULL), (8, 'E')", delta);
                assertThat(bench().read(table)).containsExactly("1|É", "3|é ", "4|e", "6|é", "7|NULL", "8|E");
                assertFails(ErrorCode.UNLANDABLE_VALUE, () -> applyTags(table, "(9, '日')", delta), "tag");
            }
        }
    }

    @Test
    default void aDeltaNeverCascadesAndNeverReplacesALookalike() {
        bench().database()
                .execute(
                        "CREATE TABLE stock (version int, tag varchar(5) CHARACTER SET latin1 PRIMARY KEY)",
                        "CREATE TABLE sales (tag varchar(5) CHARACTER SET latin1, FOREIGN KEY (tag) REFERENCES stock (tag) ON DELETE CASCADE)",
                        "INSERT INTO stock VALUES (1, 'a')",
                        "INSERT INTO sales VALUES ('a')");
        applyTags("stock", "(2, 'a')", REPLACE);
        assertFails(ErrorCode.ROWS_REJECTED, () -> applyTags("stock", "(3, 'A')", MERGE));
        assertThat(bench().read("stock")).containsExactly("2|a");
        assertThat(bench().read("sales")).containsExactly("a");
        assertFails(
                ErrorCode.DEPENDENT_OBJECT, () -> bench().target().drop(bench().address("stock"), new Step()), "sales");
    }

    @Test
    default void refusesADeltaThatCouldNotBeUndoneOrWouldBeRounded() {
        Delta append = new Delta(Delta.Strategy.APPEND, List.of(), List.of());
        bench().database()
                .execute(
                        "CREATE TABLE plain (id int) ENGINE = MyISAM",
                        "CREATE TABLE coarse (id int, share double(5,2))");
        assertFails(ErrorCode.NOT_SUPPORTED, () -> bench().apply("plain", "SELECT 1 AS id", append), "MyISAM");
        assertFails(
                ErrorCode.UNLANDABLE_VALUE,
                () -> bench().apply("coarse", "SELECT 1 AS id, 0.125::DOUBLE AS share", append),
                "share");
        bench().land("coarse", "SELECT 1 AS id, 0.125::DOUBLE AS share");
        assertThat(bench().read("coarse")).containsExactly("1|0.125");
    }

    /** The rows that the server visits stand in for the time. A quadratic plan would visit millions. */
    @Test
    default void visitsEachRowAFewTimesWhateverTheKey() {
        String rows =
                "SELECT range::INTEGER AS version, NULL::INTEGER AS blank, repeat('x', 800) || %s AS tag FROM range(%d)";
        List<String> key = List.of("blank", "tag");
        for (Delta delta : List.of(
                new Delta(Delta.Strategy.MERGE, key, List.of("version")),
                new Delta(Delta.Strategy.DELETE_INSERT, key, List.of()))) {
            String tag = delta.strategy() == Delta.Strategy.MERGE ? "range" : "(range % 2)";
            String table = bench().newName();
            bench().land(table, rows.formatted(tag, 4000));
            bench().database().execute("CREATE INDEX by_blank ON " + table + " (blank)");
            long before = rowsVisited();
            bench().apply(table, rows.formatted(tag, 1000), delta);
            assertThat(rowsVisited() - before).isBetween(4000L, 60_000L);
            assertThat(bench().database().rows("SELECT count(*) FROM " + table))
                    .containsExactly(tag.equals("range") ? "4000" : "1000");
        }
    }

    @Test
    default void keepsItsRecordWhenTheCommentIsReplaced() {
        Load first = bench().land("stock", bench().numbered(1, 1));
        bench().database().execute("ALTER TABLE stock COMMENT 'mine', MODIFY id int NOT NULL DEFAULT 7 COMMENT 'old'");
        assertThat(bench().target().lastPublication(first.address(), new Step()))
                .contains(first.publication(1));
        bench().land("stock", "SELECT 1 AS id, '1'::JSON AS doc");
        Load appended =
                bench().apply("stock", "SELECT 2 AS id", new Delta(Delta.Strategy.APPEND, List.of(), List.of()));
        bench().target()
                .annotate(
                        first.address(),
                        new Annotations(Map.of(), "theirs", Map.of("id", "new", "doc", "a CHECK (")),
                        new Step());
        assertThat(bench().target().lastPublication(first.address(), new Step()))
                .contains(appended.publication(1));
        assertThat(bench().database().rows("SHOW CREATE TABLE stock").getFirst())
                .containsPattern("NOT NULL DEFAULT '?7'? COMMENT 'new'")
                .contains("COMMENT 'a CHECK ('", "COMMENT='theirs'");
        assertThat(bench().database().rows("SELECT count(*) FROM _dvt_loads")).containsExactly("1");
        assertFails(
                ErrorCode.INVALID_MODEL_SETTING,
                () -> bench().target()
                        .annotate(
                                first.address(),
                                new Annotations(Map.of(), null, Map.of("id", "x".repeat(1025))),
                                new Step()),
                "column id");
    }

    @Test
    default void grantsToRolesAndCreatesNoAccount() {
        Address address = bench().land("stock", bench().numbered(1, 1)).address();
        Consumer<List<String>> grant = grantees -> bench().target()
                .annotate(address, new Annotations(Map.of("select", grantees), null, Map.of()), new Step());
        String granted = "SELECT GRANTEE FROM information_schema.TABLE_PRIVILEGES WHERE TABLE_SCHEMA = database()";
        bench().database().execute("CREATE ROLE analysts");
        grant.accept(List.of("analysts", "'" + TestingServer.READER + "'@'%'"));
        assertFails(ErrorCode.INVALID_MODEL_SETTING, () -> grant.accept(List.of("no`body")), "body");
        assertThat(bench().database().rows(granted)).hasSize(2);
        grant.accept(List.of("analysts"));
        assertThat(bench().database().rows(granted)).singleElement().asString().contains("analysts");
        grant.accept(List.of());
        assertThat(bench().database().rows(granted)).isEmpty();
    }

    @Test
    default void spellsDeclaredTypesAsTheCatalogDoes() {
        List<Column> columns = Stream.of(
                        "INTEGER(11) UNSIGNED",
                        "bool",
                        "numeric",
                        "double  precision",
                        "char",
                        "datetime(0)",
                        "timestamp(3)",
                        "Enum( 'It''s', 'b' )",
                        "mediumtext",
                        "json",
                        "bit")
                .map(type -> bench().target().declare(bench().newName(), type, new Step()))
                .toList();
        Load load = bench().land("stock", new Data("SELECT 1" + ", NULL".repeat(columns.size() - 1), columns));
        assertThat(bench().target()
                        .standing(load.address(), new Step())
                        .orElseThrow()
                        .columns())
                .extracting(Landed.Declared::declaration)
                .isEqualTo(load.landings().stream().map(Landing::declaration).toList());
    }

    @Test
    default void runsAProcedureWhoseBodyHasSemicolons() {
        String sql = "CREATE PROCEDURE twice() BEGIN INSERT INTO trail VALUES (1); INSERT INTO trail VALUES (2); END;"
                + " CREATE TABLE trail (n int); START TRANSACTION; CALL twice()";
        bench().connector().execute(sql, 0, new Step());
        assertThat(bench().read("trail")).containsExactly("1", "2");
    }

    private void applyTags(String table, String values, Delta delta) {
        Data data =
                new Data("FROM (VALUES " + values + ")", bench().table(table).columns());
        bench().publish(bench().newLoad(table, data, delta, Hooks.NONE), data, Feed.DUCK);
    }

    private long rowsVisited() {
        return bench().database().rows("SHOW GLOBAL STATUS LIKE 'Handler_read%'").stream()
                .mapToLong(row -> Long.parseLong(row.substring(row.indexOf('|') + 1)))
                .sum();
    }
}
