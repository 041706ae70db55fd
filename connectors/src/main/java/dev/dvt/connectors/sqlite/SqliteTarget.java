package dev.dvt.connectors.sqlite;

import dev.dvt.federation.connector.Annotations;
import dev.dvt.federation.connector.Index;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Standing;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.types.Column;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Lands tables in the output's files. */
record SqliteTarget(SchemaFiles files) implements Target {
    private interface Lookup<T> {
        Optional<T> find(Catalog catalog) throws SQLException;
    }

    @Override
    public Set<Ability> abilities() {
        return Set.of(Ability.APPLIES_DELTAS, Ability.PUBLISHES_WITH_HOOKS, Ability.RUNS_SQL);
    }

    @Override
    public Column declare(String name, String declaration, Step step) {
        return Declarations.declare(name, declaration);
    }

    @Override
    public List<Landing> landings(Address address, List<Column> columns) {
        String table = address.relation().name();
        if (Catalog.fold(table).startsWith("sqlite_")) {
            throw new DvtException(
                    ErrorCode.INVALID_RELATION_NAME,
                    "Cannot land a relation whose name starts with sqlite_, which SQLite reserves: " + table,
                    "rename the model, or set an alias");
        }
        Set<String> names = new HashSet<>();
        for (Column column : columns) {
            if (!names.add(Catalog.fold(column.name()))) {
                throw new DvtException(
                        ErrorCode.UNLANDABLE_VALUE,
                        "Cannot land " + address + ", SQLite takes two of its columns for the same: " + column.name(),
                        "give them names that differ by more than case");
            }
        }
        return columns.stream().map(Declarations::landing).toList();
    }

    @Override
    public Staged stage(Load load, Rows rows, Step step) {
        return Stage.fill(files, load, rows, step);
    }

    @Override
    public Optional<Publication> lastPublication(Address address, Step step) {
        return lookUp(
                address, step, catalog -> catalog.publication(address.relation().name()));
    }

    @Override
    public Optional<Standing> standing(Address address, Step step) {
        return lookUp(
                address, step, catalog -> catalog.standing(address.relation().name()));
    }

    /** SQLite has neither grants nor comments. */
    @Override
    public void annotate(Address address, Annotations annotations, Step step) {}

    @Override
    public boolean drop(Address address, Step step) {
        Path file = files.file(address);
        if (Files.notExists(file)) {
            return false;
        }
        try (Session session = Session.forWriting(file, step)) {
            return new Removal(new Catalog(session), address).run();
        } catch (SQLException failure) {
            throw SqliteErrors.classify("drop " + address, file, failure, step);
        }
    }

    @Override
    public Optional<Landed> inspect(Address address, Step step) {
        return lookUp(address, step, catalog -> {
            String name = address.relation().name();
            Optional<Catalog.Entry> entry = catalog.relation(name);
            if (entry.isEmpty()) {
                return Optional.empty();
            }
            long rows = catalog.session()
                    .query("SELECT count(*) FROM " + entry.get().quoted(), row -> row.getLong(1))
                    .getFirst();
            return Optional.of(new Landed(
                    catalog.columns(name), rows, catalog.publication(name).orElse(null)));
        });
    }

    private <T> Optional<T> lookUp(Address address, Step step, Lookup<T> lookup) {
        Path file = files.file(address);
        if (Files.notExists(file)) {
            return Optional.empty();
        }
        try (Session session = Session.forReading(file, step)) {
            return lookup.find(new Catalog(session));
        } catch (SQLException failure) {
            throw SqliteErrors.classify("inspect " + address, file, failure, step);
        }
    }

    @Override
    public List<Index> indexes(Address address, Step step) {
        String sql =
                "SELECT name, origin = 'pk', \"unique\", (SELECT group_concat(info.name) FROM pragma_index_info(list.name) info) FROM pragma_index_list(?) list";
        return lookUp(
                        address,
                        step,
                        catalog -> Optional.of(catalog.session()
                                .query(sql, Index::of, address.relation().name())))
                .orElse(List.of());
    }
}
