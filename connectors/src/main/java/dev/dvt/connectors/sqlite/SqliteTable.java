package dev.dvt.connectors.sqlite;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.sql.FilterSql;
import dev.dvt.connectors.sql.Sample;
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
import dev.dvt.federation.sql.SqlEngine;
import dev.dvt.federation.sql.SqlTable;
import dev.dvt.federation.sql.Value;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A table or view, typed by what it held when it was described. */
final class SqliteTable implements SourceTable, SqlTable {
    /**
     * A column with the reading that its values allowed.
     *
     * @param remark what to tell a user who reads it, where that reading may surprise
     */
    record Typed(Column column, Reading reading, Optional<String> remark) {}

    /** @param rows empty for a view, which would have to be run once more */
    record Contents(Map<String, Typed> columns, OptionalLong rows) {}

    private final Address address;
    private final SqliteQueries engine;
    private final OptionalLong rows;
    private final Path file;
    private final String quotedName;
    private final Map<String, Typed> columns;
    private final FilterSql filters =
            new FilterSql(Session.NAMING, name -> typed(name).reading().rule());

    private SqliteTable(Address address, SqliteQueries engine, String quotedName, Contents contents) {
        this.address = address;
        this.engine = engine;
        file = engine.file();
        this.quotedName = quotedName;
        columns = contents.columns();
        rows = contents.rows();
    }

    static SqliteTable describe(Address address, SqliteQueries engine, SurveyCache surveys, Step step) {
        Path file = engine.file();
        String stamp = SurveyCache.stamp(file);
        try (Session session = Session.forReading(file, step)) {
            Catalog catalog = new Catalog(session);
            Catalog.Entry entry = catalog.relation(address.relation().name())
                    .orElseThrow(() -> new DvtException(
                            ErrorCode.TABLE_NOT_FOUND,
                            "Cannot read " + address + ", there is no such table or view in: " + file,
                            "check the source's name, identifier and schema"));
            List<Landed.Declared> declared = catalog.columns(entry.name());
            Contents contents = surveys.contents(
                    address, List.of(stamp, entry, declared), () -> survey(session, address, entry, declared));
            return new SqliteTable(address, engine, entry.quoted(), contents);
        } catch (SQLException failure) {
            throw SqliteErrors.classify("read " + address, file, failure, step);
        }
    }

    private static Contents survey(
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
        return new Contents(
                columns,
                entry.type().equals("table")
                        ? OptionalLong.of(session.query("SELECT count(*) FROM " + entry.quoted(), row -> row.getLong(1))
                                .getFirst())
                        : OptionalLong.empty());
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

    @Override
    public Optional<SqlTable> sql() {
        return Optional.of(this);
    }

    @Override
    public SqlEngine engine() {
        return engine;
    }

    @Override
    public String from() {
        return quotedName;
    }

    @Override
    public Optional<Value> column(String name, String prefix) {
        return Optional.of(typed(name).reading())
                .filter(Reading::isOrdered)
                .flatMap(reading ->
                        SqliteDialect.column(prefix + Session.NAMING.quote(name), reading.type(), rows.isPresent()));
    }

    @Override
    public String condition(Filter filter, String prefix) {
        return filters.condition(filter, prefix);
    }

    @Override
    public OptionalLong rows() {
        return rows;
    }

    @Override
    public OptionalLong distinct(String column, Step step) {
        if (rows.isEmpty()) {
            return rows;
        }
        try (Session session = Session.forReading(file, step)) {
            return OptionalLong.of(session.query(Sample.query(Session.NAMING.quote(column), quotedName), Sample::of)
                    .getFirst()
                    .distinctAmong(rows.getAsLong()));
        } catch (SQLException failure) {
            throw SqliteErrors.classify("read " + address, file, failure, step);
        }
    }

    Address address() {
        return address;
    }

    void remarkOn(String query, Step step) {
        usedIn(query).forEach(name -> typed(name).remark().ifPresent(step::note));
    }

    void requireStillFit(Session session, String query) throws SQLException {
        requireStillFit(session, usedIn(query));
    }

    private List<String> usedIn(String query) {
        return Pattern.compile(Pattern.quote(quotedName) + " (\\w+)")
                .matcher(query)
                .results()
                .flatMap(alias -> usedIn(query, alias.group(1) + "."))
                .distinct()
                .toList();
    }

    /** The columns whose values the SQL depends on, beyond whether they are NULL. */
    private Stream<String> usedIn(String sql, String prefix) {
        return columns.keySet().stream()
                .filter(name -> Pattern.compile(
                                Pattern.quote(prefix + Session.NAMING.quote(name)) + "(?! IS (NOT )?NULL)")
                        .matcher(sql)
                        .find());
    }

    /** A filter or a computation could hide a new value of another type before the reader sees that it does not fit. */
    private void requireStillFit(Session session, List<String> names) throws SQLException {
        List<Survey.Subject> subjects = names.stream()
                .map(name -> new Survey.Subject(name, List.of(typed(name).reading())))
                .toList();
        Optional<String> misfit = names.stream()
                .filter(name -> !typed(name).reading().isOrdered())
                .findFirst();
        if (misfit.isEmpty()) {
            misfit = Survey.misfit(session, quotedName, subjects);
        }
        if (misfit.isPresent()) {
            throw changed(
                    address,
                    misfit.get(),
                    "it now holds values that are no "
                            + typed(misfit.get()).reading().type().sql());
        }
    }

    static DvtException changed(Address address, String column, String how) {
        return new DvtException(
                ErrorCode.SOURCE_CHANGED,
                "Cannot read column " + column + " of " + address + ", " + how,
                "run the model again");
    }

    private Stream<String> compared(Filter filter) {
        return switch (filter) {
            case Filter.All all -> all.parts().stream().flatMap(this::compared);
            case Filter.Any any -> any.parts().stream().flatMap(this::compared);
            case Filter.Sql sql -> usedIn(sql.condition(), "");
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
