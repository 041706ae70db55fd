package dev.dvt.cli.faults;

import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;

/** Polls every model's table, which must hold its old rows until it holds its new ones. */
final class Readers implements AutoCloseable {
    private static final Duration PAUSE = Duration.ofMillis(40);

    /** The SQLSTATEs of a server that stops or starts, and of a connection that this breaks. */
    private static final Pattern OUTAGE = Pattern.compile("08...|57P0.|70100");

    private static final Set<String> NO_TABLE = Set.of("42P01", "42S02");

    private final Report report;
    private final Map<String, List<String>> before;
    private final Map<String, List<String>> after;
    private final Set<String> renewed = ConcurrentHashMap.newKeySet();
    private final Set<String> reported = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> polls = new ArrayList<>();
    private volatile boolean closed;

    /** @param before lacks a model that has no table yet */
    Readers(Shop shop, Map<String, List<String>> before, Report report) {
        this.report = report;
        this.before = before;
        after = shop.expected();
        for (Shop.Database database : Shop.Database.values()) {
            List<String> models = Shop.MODELS.stream()
                    .filter(model -> model.target() == database)
                    .map(Shop.Model::name)
                    .toList();
            polls.add(threads.submit(() -> poll(shop.database(database), models)));
        }
    }

    private boolean poll(TestingDatabase database, List<String> models) throws InterruptedException, SQLException {
        while (!closed) {
            try (Connection connection = database.connect()) {
                while (!closed) {
                    for (String model : models) {
                        judge(model, read(connection, model));
                    }
                    Thread.sleep(PAUSE);
                }
            } catch (SQLException failure) {
                if (!OUTAGE.matcher(String.valueOf(failure.getSQLState())).matches()) {
                    throw failure;
                }
                Thread.sleep(PAUSE.multipliedBy(5));
            }
        }
        return true;
    }

    private static Optional<List<String>> read(Connection connection, String model) throws SQLException {
        try {
            return Optional.of(
                    Jdbc.query(connection, new Step(), "select * from " + model, TestingDatabase::text).stream()
                            .sorted()
                            .toList());
        } catch (SQLException failure) {
            if (NO_TABLE.contains(String.valueOf(failure.getSQLState()))) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    private void judge(String model, Optional<List<String>> rows) {
        report.reads.increment();
        if (rows.equals(Optional.of(after.get(model)))) {
            renewed.add(model);
        } else if ((renewed.contains(model) || !rows.equals(Optional.ofNullable(before.get(model))))
                && reported.add(model)) {
            report.problem("A reader of " + model + " saw "
                    + rows.map(seen -> seen.size() + " rows: " + seen).orElse("no table")
                    + (renewed.contains(model) ? ", after it had seen the new rows" : ""));
        }
    }

    @Override
    public void close() {
        closed = true;
        threads.close();
        polls.stream()
                .filter(poll -> poll.state() == Future.State.FAILED)
                .forEach(poll -> report.problem("A reader failed: " + poll.exceptionNow()));
    }
}
