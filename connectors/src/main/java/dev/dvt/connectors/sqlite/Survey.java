package dev.dvt.connectors.sqlite;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Finds, for each column of a table, the first of its candidate readings that all its values fit. */
final class Survey {
    /** One column's place among its candidates. */
    static final class Subject {
        private final String name;
        private final List<Reading> candidates;
        private int current;
        private @Nullable String firstMisfit;

        Subject(String name, List<Reading> candidates) {
            this.name = name;
            this.candidates = candidates;
        }

        Reading reading() {
            return candidates.get(current);
        }

        /** A value that the first candidate's type cannot hold, if that type was given up. */
        Optional<String> misfit() {
            return reading().type().equals(candidates.getFirst().type())
                    ? Optional.empty()
                    : Optional.ofNullable(firstMisfit);
        }

        /** Whether numbers are read as text, or text as bytes, as only the last two candidates do. */
        boolean isMixed() {
            return current >= candidates.size() - 2;
        }

        private boolean hasChoice() {
            return current < candidates.size() - 1;
        }

        private String isProven() {
            String column = Session.NAMING.quote(name);
            return column + " IS NULL OR " + reading().proofFor(column);
        }

        private void moveOn(Cursor cell) throws SQLException {
            if (reading().type().equals(candidates.getFirst().type())) {
                firstMisfit = cell.shown();
            }
            current++;
        }
    }

    private Survey() {}

    /** Takes one pass if all declarations are honoured. A column that fits nothing ends on its last candidate. */
    static void run(Session session, String quotedTable, List<Subject> subjects) throws SQLException {
        List<Subject> open;
        do {
            open = subjects.stream().filter(Subject::hasChoice).toList();
        } while (!open.isEmpty() && findsMisfit(session, quotedTable, open));
    }

    static boolean fits(Session session, String quotedTable, String column, Reading reading) throws SQLException {
        return misfit(session, quotedTable, List.of(new Subject(column, List.of(reading))))
                .isEmpty();
    }

    /** A column that holds a value which its first candidate does not fit, in one pass. */
    static Optional<String> misfit(Session session, String quotedTable, List<Subject> subjects) throws SQLException {
        return !subjects.isEmpty() && findsMisfit(session, quotedTable, subjects)
                ? subjects.stream()
                        .filter(subject -> subject.current > 0)
                        .map(subject -> subject.name)
                        .findFirst()
                : Optional.empty();
    }

    /** Scans until a row does not fit, and moves the columns at fault on. */
    private static boolean findsMisfit(Session session, String quotedTable, List<Subject> subjects)
            throws SQLException {
        String doubtfulCells = subjects.stream()
                .map(subject -> "CASE WHEN " + subject.isProven() + " THEN NULL ELSE "
                        + Session.NAMING.quote(subject.name) + " END")
                .collect(joining(", "));
        // A chain of ORs would exceed SQLite's depth of expressions on a wide table.
        String doubtfulRow = subjects.stream()
                .map(subject -> "WHEN (" + subject.isProven() + ") IS NOT 1 THEN 1")
                .collect(joining(" ", "CASE ", " END"));
        List<Column> columns = subjects.stream()
                .map(subject -> new Column(subject.name, subject.reading().type()))
                .toList();
        try (Cursor cursor = new Cursor(
                        session, "SELECT " + doubtfulCells + " FROM " + quotedTable + " WHERE " + doubtfulRow);
                VectorSchemaRoot scratch = VectorSchemaRoot.create(Batches.schema(columns), Batches.allocator())) {
            boolean found = false;
            while (!found && cursor.nextRow()) {
                for (int index = 0; index < subjects.size(); index++) {
                    Reading reading = subjects.get(index).reading();
                    if (cursor.moveTo(index)
                            && (reading.proofDecides()
                                    || !reading.decoder().copy(cursor, scratch.getVector(index), 0))) {
                        subjects.get(index).moveOn(cursor);
                        found = true;
                    }
                }
            }
            return found;
        }
    }
}
