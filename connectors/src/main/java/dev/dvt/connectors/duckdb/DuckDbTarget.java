package dev.dvt.connectors.duckdb;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.files.ColumnNames;
import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.connectors.sql.PublicationTable;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckErrors;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stages rows in a table of the file itself, and publishes them in one transaction. */
final class DuckDbTarget implements Target {
    private static final Logger LOG = LoggerFactory.getLogger(DuckDbTarget.class);
    private static final int MICROSECOND_DIGITS = 6;

    private final DatabaseFile file;
    private final Attachments attachments;
    private final Duck duck;

    DuckDbTarget(DatabaseFile file, Attachments attachments, Duck duck) {
        this.file = file;
        this.attachments = attachments;
        this.duck = duck;
    }

    @Override
    public List<Landing> landings(Address address, List<Column> columns) {
        if (file.readOnly()) {
            throw new DvtException(
                    ErrorCode.PERMISSION_DENIED,
                    "Cannot land " + address + ", the output's access_mode is read_only",
                    "choose another target, or remove access_mode in profiles.yml");
        }
        ColumnNames.requireDistinct(address, columns);
        attachments.expectWrites(file);
        String[] declarations = columns.stream()
                .map(column -> column.declarationIn(DuckDbConnector.FAMILY)
                        .orElse(column.type().sql()))
                .toArray(String[]::new);
        // DuckDB spells the declarations itself, so that they equal what its catalog will say.
        String query = Arrays.stream(declarations)
                .map(declaration -> DuckColumn.cast("NULL", declaration))
                .collect(joining(", ", "DESCRIBE SELECT ", ""));
        try (DuckSession session = duck.session(new Step())) {
            List<String> spelled = session.query("declare " + address, query, row -> row.getString(2));
            return IntStream.range(0, columns.size())
                    .mapToObj(index -> landing(columns.get(index), spelled.get(index)))
                    .toList();
        }
    }

    private static Landing landing(Column column, String declaration) {
        DataType type = column.type();
        if (column.declarationIn(DuckDbConnector.FAMILY).isPresent()) {
            return new Landing(column.name(), declaration, type, true);
        }
        return switch (type.kind()) {
            case WIDE_DECIMAL -> new Landing(column.name(), declaration, DataType.of(Kind.TEXT), false);
            case TEXT, BLOB -> new Landing(column.name(), declaration, type, !type.hasSize());
            case TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ ->
                new Landing(column.name(), declaration, type, !type.hasSize() || type.size() == MICROSECOND_DIGITS);
            default -> new Landing(column.name(), declaration, type, true);
        };
    }

    @Override
    public Staged stage(Load load, Rows rows, Step step) {
        String schema = file.schemaOf(load.address());
        StagedTable staged =
                new StagedTable(load, schema, attachments.lease(file, Attachments.Need.WRITE, duck, step), step);
        try {
            staged.write(rows);
            return staged;
        } catch (RuntimeException failure) {
            staged.close();
            throw failure;
        }
    }

    @Override
    public Optional<Publication> lastPublication(Address address, Step step) {
        return look(address, step, catalog -> publication(catalog, address, step));
    }

    @Override
    public Optional<Landed> inspect(Address address, Step step) {
        String name = address.relation().name();
        return look(address, step, catalog -> {
            if (!catalog.type(name).equals(Optional.of(Catalog.Type.TABLE))) {
                return Optional.empty();
            }
            long rows = catalog.session()
                    .query("count " + address, "SELECT count(*) FROM " + catalog.qualify(name), row -> row.getLong(1))
                    .getFirst();
            return Optional.of(new Landed(
                    catalog.columns(name),
                    rows,
                    publication(catalog, address, step).orElse(null)));
        });
    }

    private <T> Optional<T> look(Address address, Step step, Function<Catalog, Optional<T>> reader) {
        if (Files.notExists(file.path())) {
            return Optional.empty();
        }
        try (Attachments.Lease lease = attachments.lease(file, Attachments.Need.READ_TABLE, duck, step);
                DuckSession session = duck.session(step)) {
            session.execute("read " + address, "BEGIN");
            return reader.apply(new Catalog(session, lease.catalog(), file.schemaOf(address)));
        }
    }

    private static Optional<Publication> publication(Catalog catalog, Address address, Step step) {
        String name = address.relation().name();
        if (catalog.type(PublicationTable.NAME).isEmpty()
                || !catalog.type(name).equals(Optional.of(Catalog.Type.TABLE))) {
            return Optional.empty();
        }
        try {
            return publications(catalog).find(catalog.session().connection(), step, ColumnNames.key(name));
        } catch (SQLException failure) {
            throw DuckErrors.classify("read the record of " + address, failure, step);
        }
    }

    private static PublicationTable publications(Catalog catalog) {
        return new PublicationTable(catalog.qualify(PublicationTable.NAME));
    }

    private final class StagedTable implements Staged {
        private final Load load;
        private final String schema;
        private final Attachments.Lease lease;
        private final Step step;
        private final String table;
        private final AtomicBoolean closed = new AtomicBoolean();
        private long rowCount;

        StagedTable(Load load, String schema, Attachments.Lease lease, Step step) {
            this.load = load;
            this.schema = schema;
            this.lease = lease;
            this.step = step;
            table = Naming.DUCKDB.qualify(lease.catalog(), schema, lease.stagingName());
        }

        void write(Rows rows) {
            String action = "load " + load.address();
            try (DuckSession session = duck.session(step)) {
                Catalog catalog = new Catalog(session, lease.catalog(), schema);
                lease.exclusively(() -> {
                    catalog.all(Catalog.Type.TABLE).stream()
                            .filter(relation -> lease.isLeftover(relation.name()))
                            .forEach(leftover -> session.execute(action, "DROP TABLE " + catalog.qualify(leftover)));
                    session.execute(
                            action, "CREATE SCHEMA IF NOT EXISTS " + Naming.DUCKDB.qualify(lease.catalog(), schema));
                    return session.execute(action, "CREATE TABLE " + table + " (" + Replacement.columnsSql(load) + ")");
                });
                rowCount = session.consume(action, rows, query -> "INSERT INTO " + table + " " + query);
            }
        }

        @Override
        public Publication publish() {
            return lease.exclusively(() -> {
                String action = "publish " + load.address();
                // Closing the session rolls back whatever was not committed.
                try (DuckSession session = duck.session(step)) {
                    Catalog catalog = new Catalog(session, lease.catalog(), schema);
                    session.execute(action, "USE " + Naming.DUCKDB.qualify(lease.catalog(), schema) + "; BEGIN");
                    Optional<Publication> last = publication(catalog, load.address(), step);
                    if (!load.isDue(last)) {
                        return last.orElseThrow();
                    }
                    new Replacement(catalog, load, lease.stagingName(), step).run();
                    Publication publication = load.publication(rowCount);
                    session.execute(action, publications(catalog).createSql());
                    publications(catalog)
                            .record(
                                    session.connection(),
                                    step,
                                    ColumnNames.key(load.address().relation().name()),
                                    publication);
                    step.throwIfCancelled();
                    Jdbc.execute(session.connection(), new Step(), "COMMIT");
                    return publication;
                } catch (SQLException failure) {
                    throw DuckErrors.classify(action, failure, step);
                }
            });
        }

        @Override
        public void close() {
            if (closed.getAndSet(true)) {
                return;
            }
            try (lease;
                    DuckSession session = duck.session(new Step())) {
                lease.exclusively(() -> session.execute("drop staged rows", "DROP TABLE IF EXISTS " + table));
            } catch (DvtException failure) {
                LOG.debug("Cannot drop {}", table, failure);
            }
        }
    }
}
