package dev.dvt.connectors.lake;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.dvt.connectors.files.ColumnNames;
import dev.dvt.connectors.files.DuckDeclaration;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Standing;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Lands models as the tables of a {@link Lake}. Types are declared in DuckDB's words. */
public record LakeTarget<V extends TableVersion>(Lake<V> lake, Duck duck) implements Target {
    private static final int MICROSECOND_DIGITS = 6;

    @Override
    public Set<Ability> abilities() {
        return Set.of(Ability.APPLIES_DELTAS);
    }

    /** A model whose {@code partition_by} has changed is written anew. */
    @Override
    public boolean applies(Address address, Delta delta, Step step) {
        return address.partitionBy().isEmpty()
                || lake.current(address, step).stream()
                        .allMatch(version -> keys(version.partitionColumns()).equals(keys(address.partitionBy())));
    }

    private static Set<String> keys(List<String> names) {
        return names.stream().map(Naming::key).collect(toSet());
    }

    @Override
    public Column declare(String name, String declaration, Step step) {
        return new Column(name, DataType.parse(DuckDeclaration.spell(duck, name, declaration, step)));
    }

    @Override
    public List<Landing> landings(Address address, List<Column> columns) {
        ColumnNames.requireDistinct(address, columns);
        return columns.stream().map(this::landing).toList();
    }

    private Landing landing(Column column) {
        DataType type = column.type();
        DataType stored = lake.stored(type);
        boolean keepsSize = switch (type.kind()) {
            case TEXT, BLOB -> !type.hasSize();
            case TIME, TIMESTAMP, TIMESTAMPTZ -> !type.hasSize() || type.size() == MICROSECOND_DIGITS;
            default -> true;
        };
        boolean keepsType = stored.kind() == type.kind() && stored.sql().equals(type.sql());
        return new Landing(
                column.name(),
                stored.sql(),
                stored.kind() == Kind.TEXT && !keepsType ? stored : type,
                keepsType && keepsSize);
    }

    @Override
    public Staged stage(Load load, Rows rows, Step step) {
        StagedFiles<V> staged = new StagedFiles<>(lake, duck, load, step);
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
        return lake.current(address, step).flatMap(TableVersion::publication);
    }

    @Override
    public Optional<Standing> standing(Address address, Step step) {
        return lake.current(address, step)
                .map(version ->
                        new Standing(declared(version), version.publication().orElse(null)));
    }

    @Override
    public Optional<Landed> inspect(Address address, Step step) {
        return lake.current(address, step)
                .map(version -> new Landed(
                        declared(version),
                        count(address, version, step),
                        version.publication().orElse(null)));
    }

    static List<Landed.Declared> declared(TableVersion version) {
        return version.fields().stream()
                .map(field -> new Landed.Declared(
                        field.name(),
                        requireNonNullElse(field.unsupported(), field.type().sql())))
                .toList();
    }

    private long count(Address address, TableVersion version, Step step) {
        List<TableFile> files = version.files(Filter.EVERY_ROW, step);
        if (files.stream().allMatch(file -> file.liveRows().isPresent())) {
            return files.stream()
                    .mapToLong(file -> file.liveRows().orElseThrow())
                    .sum();
        }
        try (FileRows reader = new FileRows(duck, step);
                DuckSession session = duck.session(step)) {
            String rows = version.rows(reader, files, List.of(), Filter.EVERY_ROW);
            return session.query("count " + address, "SELECT count(*) FROM (" + rows + ")", row -> row.getLong(1))
                    .getFirst();
        }
    }

    @Override
    public boolean drop(Address address, Step step) {
        return lake.drop(address, step);
    }
}
