package dev.dvt.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.mysql.TestingMariaDb;
import dev.dvt.connectors.postgres.TestingPostgres;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.store.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One fault of each kind, or as many as {@code ./soak} asks for, on a real Temporal with two worker processes. */
class FaultTest {
    @TempDir
    Path root;

    @Test
    void everyRunEndsWithTheRightRowsAndLeavesNothingBehind() throws Exception {
        long seed = Long.getLong("soak.seed", 1);
        Random random = new Random(seed);
        Report report = new Report();
        try (Site site = new Site(root, report);
                TestingDatabase postgres = TestingPostgres.createDatabase(site.project);
                TestingDatabase maria = TestingMariaDb.createDatabase(site.project)) {
            Set<Fault.Kind> kinds = possibleKinds(site, report);
            List<Fault> plan = Fault.plan(Integer.getInteger("soak.faults", kinds.size()), kinds, random);
            report.note(plan.size() + " faults from seed " + seed);
            Shop shop = new Shop(postgres, maria, random);
            shop.writeProject(site.project);
            Saboteur saboteur = new Saboteur(site, report);
            try (CommitCutter toPostgres = cutter(postgres, saboteur);
                    CommitCutter toMaria = cutter(maria, saboteur)) {
                Map<String, Object> outputs =
                        Map.of("postgres", through(toPostgres, postgres), "maria", through(toMaria, maria));
                Files.writeString(
                        site.profiles.resolve("profiles.yml"),
                        Json.write(Map.of("shop", Map.of("target", "postgres", "outputs", outputs))));
                try (Worker first = saboteur.newWorker();
                        Worker second = saboteur.newWorker()) {
                    first.awaitPolling();
                    second.awaitPolling();
                    new Soak(site, shop, saboteur, report).strikeAll(plan);
                }
            } finally {
                System.out.println("\n" + report.tally());
            }
            assertThat(report.problems()).isEmpty();
            assertThat(report.struck()).hasSameSizeAs(plan);
        }
    }

    private static Set<Fault.Kind> possibleKinds(Site site, Report report) {
        Set<Fault.Kind> kinds = EnumSet.allOf(Fault.Kind.class);
        if (!site.disk.canFill()) {
            kinds.remove(Fault.Kind.FULL_DISK);
            report.note("no disk is filled, as this user cannot mount a tmpfs");
        }
        if (!TestingPostgres.SERVER.canRestart()) {
            kinds.remove(Fault.Kind.DATABASE_RESTART);
            report.note("no database restarts, as they run in containers; set DVT_TEST_SERVERS=local");
        }
        return kinds;
    }

    private static CommitCutter cutter(TestingDatabase database, Saboteur saboteur) throws IOException {
        return new CommitCutter(database.output().integer("port").orElseThrow(), saboteur::cutFor);
    }

    /** The proxy must be able to read the statements. */
    private static Map<String, Object> through(CommitCutter proxy, TestingDatabase database) {
        Map<String, Object> fields =
                new TreeMap<>(database.outputWith("port", proxy.port()).fields());
        fields.putAll(
                database.output().type().equals("postgres")
                        ? Map.of("sslmode", "disable", "threads", Shop.MODELS.size())
                        : Map.of("ssl_disabled", true));
        return fields;
    }
}
