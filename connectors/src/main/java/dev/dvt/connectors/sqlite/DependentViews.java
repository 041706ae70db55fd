package dev.dvt.connectors.sqlite;

import dev.dvt.federation.connector.Load;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Relation;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.sqlite.core.Codes;

/** The views that worked before a table's columns changed. SQLite itself would let them break unnoticed. */
final class DependentViews {
    private final Session session;
    private final Map<Catalog.Entry, Set<String>> constantsBefore = new LinkedHashMap<>();

    DependentViews(Catalog catalog, Catalog.Entry replaced) throws SQLException {
        session = catalog.session();
        for (Catalog.Entry view : catalog.views()) {
            if (!view.equals(replaced)) {
                constants(view).ifPresent(constants -> constantsBefore.put(view, constants));
            }
        }
    }

    static DvtException broken(Load load, Catalog.Entry dependent) {
        return new DvtException(
                ErrorCode.DEPENDENT_OBJECT,
                "Cannot publish " + load.address() + ", its new columns would break a " + dependent.type() + ": "
                        + dependent.name(),
                "change or drop the " + dependent.type() + ", or keep the columns that it uses");
    }

    /**
     * Drops the project's views that no longer work, and refuses if another does not.
     *
     * @param removed the folded names of the columns that are gone
     */
    void settle(Load load, Set<String> removed) throws SQLException {
        for (Optional<Catalog.Entry> next = findBroken(removed); next.isPresent(); next = findBroken(removed)) {
            Catalog.Entry view = next.get();
            if (load.projectViews().stream()
                    .noneMatch(own -> isSame(own, view, load.address().relation()))) {
                throw broken(load, view);
            }
            session.execute("DROP VIEW " + view.quoted());
            session.step()
                    .note("View " + view.name() + " is dropped, because the columns of " + load.address() + " changed");
            constantsBefore.remove(view);
        }
    }

    private static boolean isSame(Relation own, Catalog.Entry view, Relation table) {
        boolean sameFile =
                own.schema() == null || table.schema() == null || own.schema().equalsIgnoreCase(table.schema());
        return sameFile && Catalog.fold(own.name()).equals(Catalog.fold(view.name()));
    }

    /** A view that names a missing column in double quotes still compiles, with the name as a new string constant. */
    Optional<Catalog.Entry> findBroken(Set<String> removed) throws SQLException {
        for (Map.Entry<Catalog.Entry, Set<String>> before : constantsBefore.entrySet()) {
            Optional<Set<String>> after = constants(before.getKey());
            if (after.isEmpty()
                    || after.get().stream()
                            .anyMatch(text ->
                                    removed.contains(text) && !before.getValue().contains(text))) {
                return Optional.of(before.getKey());
            }
        }
        return Optional.empty();
    }

    /** The folded string constants in the view's program, or nothing if it does not compile. */
    private Optional<Set<String>> constants(Catalog.Entry view) throws SQLException {
        try {
            return Optional.of(Set.copyOf(session.query(
                    "EXPLAIN SELECT * FROM " + view.quoted(),
                    row -> row.getString("opcode").startsWith("String") ? Catalog.fold(row.getString("p4")) : "")));
        } catch (SQLException failure) {
            if (failure.getErrorCode() != Codes.SQLITE_ERROR) {
                throw failure;
            }
            return Optional.empty();
        }
    }
}
