package dev.dvt.connectors.mysql;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.testing.ContractSubject;
import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a rebuild keeps on servers where DDL commits and a RENAME takes triggers and keys along. */
interface RebuildCases extends ContractSubject {
    @Test
    default void keepsCommentsDefaultsAndNotNull() {
        bench().land("stock", bench().numbered(1, 1));
        bench().database()
                .execute(
                        "ALTER TABLE stock MODIFY id int NOT NULL AUTO_INCREMENT PRIMARY KEY, MODIFY version int DEFAULT 4 COMMENT 'a, (b', COMMENT 'it''s \\\\ mine'");
        bench().land("stock", bench().numbered(1, 2));
        Load load = bench().land("stock", bench().numbered(2, 3));
        assertThat(bench().read("stock")).containsExactly("0|3", "1|3");
        assertThat(definition())
                .contains("DEFAULT", "'a, (b'", "PRIMARY KEY", "it''s \\\\ mine [dvt")
                .containsOnlyOnce("[dvt");
        assertThat(bench().target().lastPublication(load.address(), new Step())).contains(load.publication(2));
        assertFails(
                ErrorCode.ROWS_REJECTED, () -> bench().land("stock", "SELECT NULL::INTEGER AS id, 1 AS version"), "id");
    }

    @Test
    default void keepsTriggersAndChecks() {
        bench().land("stock", bench().numbered(1, 1));
        bench().database()
                .execute(
                        "ALTER TABLE stock ADD CONSTRAINT modest CHECK (version < 9)",
                        "CREATE TABLE trail (n int)",
                        "CREATE TRIGGER audit AFTER UPDATE ON stock FOR EACH ROW INSERT INTO trail VALUES (NEW.version)");
        Load load = bench().land("stock", bench().numbered(1, 2));
        assertFails(ErrorCode.ROWS_REJECTED, () -> bench().land("stock", bench().numbered(1, 9)), "modest");
        assertFails(ErrorCode.DEPENDENT_OBJECT, () -> bench().land("stock", "SELECT 1 AS id"), "audit");
        assertThat(bench().target().lastPublication(load.address(), new Step())).contains(load.publication(1));
        bench().database().execute("UPDATE stock SET version = version + 1", "DROP TRIGGER audit");
        assertThat(bench().database().rows("SELECT n FROM trail")).containsExactly("3");

        Load swapped = bench().land("stock", "SELECT 1 AS version");
        assertThat(bench().target().lastPublication(load.address(), new Step())).contains(swapped.publication(1));
        assertThat(definition()).contains("< 9");
    }

    @Test
    default void keepsForeignKeysAndNeverCascades() {
        bench().land("stock", bench().numbered(3, 1));
        bench().database()
                .execute(
                        "ALTER TABLE stock ADD PRIMARY KEY (id)",
                        "CREATE TABLE sales (item int, CONSTRAINT sold FOREIGN KEY (item) REFERENCES stock (id) ON DELETE CASCADE)",
                        "INSERT INTO sales VALUES (1)");
        bench().land("stock", bench().numbered(2, 2));
        assertFails(ErrorCode.ROWS_REJECTED, () -> bench().land("stock", bench().numbered(1, 3)), "sold");
        assertFails(ErrorCode.ROWS_REJECTED, () -> bench().land("sales", "SELECT 5 AS item"), "sold");
        assertThat(bench().read("stock")).containsExactly("0|2", "1|2");
        assertThat(bench().read("sales")).containsExactly("1");
    }

    @Test
    default void keepsOnlyTheIndexesThatStillApply() {
        bench().land("stock", "SELECT 1 AS id, 1 AS version, 1 AS gone");
        bench().database()
                .execute(
                        "ALTER TABLE stock ADD KEY by_id (id), ADD KEY by_both (id, version), ADD KEY by_gone (id, gone)");
        bench().land("stock", "SELECT 2::BIGINT AS id, 'two' AS version");
        assertThat(definition()).contains("by_id").doesNotContain("by_gone", "by_both");
        assertThat(bench().read("stock")).containsExactly("2|two");
    }

    @Test
    default void refusesToBreakAViewThroughTheProjectsView() {
        bench().land("stock", bench().numbered(1, 1));
        bench().database()
                .execute(
                        "CREATE VIEW ours AS SELECT s.version FROM stock s",
                        "CREATE VIEW theirs AS SELECT * FROM ours");
        Data data = bench().data("SELECT 1 AS id");
        Load load = new Load(
                bench().address("stock"),
                bench().newLoad("stock", data).landings(),
                "later",
                Long.MAX_VALUE,
                List.of(bench().address("ours").relation()));
        assertFails(ErrorCode.DEPENDENT_OBJECT, () -> bench().publish(load, data, Feed.DUCK), "theirs");
        assertThat(bench().read("theirs")).containsExactly("1");
    }

    @Test
    default void replacesAViewOfTheSameName() {
        bench().database().execute("CREATE VIEW stock AS SELECT 9 AS id");
        bench().land("stock", bench().numbered(1, 1));
        assertThat(bench().read("stock")).containsExactly("0|1");
        assertThat(bench().workingObjects()).containsExactly("_dvt_loads");
    }

    @Test
    default void sweepsDeadLoadsAndSparesLiveOnes() {
        Data data = bench().numbered(1, 1);
        String dead = Naming.newStagingName(bench().address("stock").relation());
        bench().database().execute("CREATE TABLE " + dead + " (n int)", "CREATE TABLE " + dead + "_old (n int)");
        Load earlier = bench().newLoad("stock", data);
        try (Target.Staged live = bench().stage(bench().newLoad("stock", data), bench().numbered(1, 2), Feed.DUCK)) {
            bench().publish(earlier, data, Feed.DUCK);
            assertThat(bench().workingObjects())
                    .filteredOn(name -> !name.equals("_dvt_loads"))
                    .singleElement()
                    .asString()
                    .doesNotStartWith(dead);
            live.publish();
        }
        assertThat(bench().read("stock")).containsExactly("0|2");
    }

    private String definition() {
        return bench().database().rows("SHOW CREATE TABLE stock").getFirst();
    }
}
