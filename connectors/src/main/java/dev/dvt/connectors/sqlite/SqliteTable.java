package dev.dvt.connectors.sqlite;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.sql.FilterSql;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A table or view, typed by what it held when it was described. */
final class SqliteTable implements SourceTable {
    /**
     * A column with the reading that its values allowed.
     *
     * @param remark what to tell a user who reads it, where that reading may surprise
     */
    record Typed(Column column, Reading reading, Optional<String> remark) {}

    private final Address address;
    private final Path file;
    private final String quotedName;
    private final Map<String, Typed> columns;
    private final FilterSql filters =
            new FilterSql(Session.NAMING, name -> typed(name).reading().rule());

    private SqliteTable(Address address, Path file, String quotedName, Map<String, Typed> columns) {
        this.address = address;
        this.file = file;
        this.quotedName = quotedName;
        this.columns = columns;
    }

    static SqliteTable describe(Address address, Path file, SurveyCache surveys, Step step) {
        String stamp = SurveyCache.stamp(file);
        try (Session session = Session.forReading(file, step)) {
            Catalog catalog = new Catalog(session);
            Catalog.Entry entry = catalog.relation(address.relation().name())
                    .orElseThrow(() -> new DvtException(
                            ErrorCode.TABLE_NOT_FOUND,
                            "Cannot read " + address + ", there is no such table or view in: " + file,
                            "check the source's name, identifier and schema"));
            List<Landed.Declared> declared = catalog.columns(entry.name());
            Map<String, Typed> columns = surveys.columns(
                    address, List.of(stamp, entry, declared), () -> survey(session, address, entry, declared));
            return new SqliteTable(address, file, entry.quoted(), columns);
        } catch (SQLException failure) {
            throw SqliteErrors.classify("read " + address, file, failure, step);
        }
    }

    private static Map<String, Typed> survey(
            Session session, Address address, Catalog.Entry entry, List<Landed.Declared> declared) throws SQLException {
        boolean utf8 = session.storesUtf8();
        List<Survey.Subject> subjects = declared.stream()
                .map(column -> new Survey.Subject(column.name(), Readings.candidates(column.declaration(), utf8)))
                .toList();
        Survey.run(session, entry.quoted(), subjects);
        Map<String, Typed> columns = new LinkedHashMap<>();
        for (int index = 0; index < declared.size(); index++) {
            columns.put(declared.get(index).name(), settle(address, declared.get(index), subjects.get(index)));
        }
        return columns;
    }

    private static Typed settle(Address address, Landed.Declared declared, Survey.Subject subject) {
        DataType type = subject.reading().type();
        Optional<String> misfit = Declarations.parse(declared.declaration())
                .flatMap(_ -> subject.misfit())
                .map(value -> "holds a value that is no " + declared.declaration() + ": " + value);
        Optional<String> remark = misfit.or(
                        () -> subject.isMixed() ? Optional.of("mixes kinds of values") : Optional.empty())
                .map(reason -> "Column " + declared.name() + " of " + address + " is read as " + type.sql()
                        + ", because it " + reason);
        return new Typed(
                new Column(declared.name(), type, Declarations.origin(declared.declaration(), type)),
                subject.reading(),
                remark);
    }

    @Override
    public List<Column> columns() {
        return columns.values().stream().map(Typed::column).toList();
    }

    @Override
    public Fidelity fidelity(Filter.Term term) {
        return filters.fidelity(term);
    }

    @Override
    public Rows read(Scan scan, Step step) {
        if (!scan.chunking().equals(Scan.Chunking.AUTOMATIC)) {
            step.note(address + " is read in one stream, because SQLite cannot share a snapshot");
        }
        List<Typed> wanted = scan.columns().stream().map(this::typed).toList();
        List<String> compared = compared(scan.filter()).distinct().toList();
        Stream.concat(scan.columns().stream(), compared.stream())
                .distinct()
                .forEach(name -> typed(name).remark().ifPresent(step::note));
        String sql = scan.columns().stream()
                .map(Session.NAMING::quote)
                .collect(
                        joining(", ", "SELECT ", " FROM " + quotedName + " WHERE " + filters.condition(scan.filter())));
        return new SqliteRows(address, file, wanted, step, session -> {
            requireStillFit(session, compared);
            return new Cursor(session, sql);
        });
    }

    @Override
    public Optional<Rows> greatest(String column, Step step) {
        Typed typed = typed(column);
        if (!typed.reading().isOrdered()) {
            return Optional.empty();
        }
        return Optional.of(new SqliteRows(address, file, List.of(typed), step, session -> {
            requireStillFit(session, List.of(column));
            return new Cursor(
                    session, "SELECT max(" + Session.NAMING.quote(column) + " COLLATE BINARY) FROM " + quotedName);
        }));
    }

    /** A filter could drop a new value of another type before the reader sees that it does not fit. */
    private void requireStillFit(Session session, List<String> names) throws SQLException {
        for (String name : names) {
            Reading reading = typed(name).reading();
            if (!Survey.fits(session, quotedName, name, reading)) {
                throw changed(
                        address,
                        name,
                        "it now holds values that are no " + reading.type().sql());
            }
        }
    }

    static DvtException changed(Address address, String column, String how) {
        return new DvtException(
                ErrorCode.SOURCE_CHANGED,
                "Cannot read column " + column + " of " + address + ", " + how,
                "run the model again");
    }

    private static Stream<String> compared(Filter filter) {
        return switch (filter) {
            case Filter.All all -> all.parts().stream().flatMap(SqliteTable::compared);
            case Filter.Any any -> any.parts().stream().flatMap(SqliteTable::compared);
            case Filter.Sql _ -> Stream.empty();
            case Filter.Term term -> term.operator().isNullTest() ? Stream.empty() : Stream.of(term.column());
        };
    }

    private Typed typed(String name) {
        Typed typed = columns.get(name);
        if (typed == null) {
            throw changed(address, name, "it no longer exists");
        }
        return typed;
    }
}
