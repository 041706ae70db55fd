package dev.dvt.connectors.mysql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.sql.Refusals;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.Blame;
import dev.dvt.federation.error.DvtException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The server does not track what a view uses, but it stores each one's query with every table's name in full. */
final class DependentViews {
    private record View(TableName name, String query) {}

    private DependentViews() {}

    /**
     * The project's views that the staged columns would break, directly or through another view.
     *
     * @throws DvtException if they would break anyone else's
     */
    static List<TableName> brokenBy(Publisher publisher) throws SQLException {
        Session session = publisher.session();
        String target = publisher.target().sql();
        List<View> views = all(session);
        List<TableName> broken = new ArrayList<>();
        for (View view : views) {
            if (view.query().contains(target)
                    && lacksColumn(
                            session,
                            view.query().replace(target, publisher.staging().sql()))
                    && !lacksColumn(session, view.query())) {
                broken.add(view.name());
            }
        }
        for (int index = 0; index < broken.size(); index++) {
            String used = broken.get(index).sql();
            broken.addAll(views.stream()
                    .filter(view -> view.query().contains(used) && !broken.contains(view.name()))
                    .map(View::name)
                    .toList());
        }
        String foreign = broken.stream()
                .filter(view -> !publisher.projectViews().contains(view))
                .map(TableName::toString)
                .collect(joining(", "));
        if (!foreign.isEmpty()) {
            throw Refusals.breaksViews(publisher.load().address(), foreign);
        }
        return broken;
    }

    /** The views that name the table. */
    static List<TableName> on(Session session, TableName table) throws SQLException {
        return all(session).stream()
                .filter(view ->
                        view.query().contains(table.sql()) && !view.name().equals(table))
                .map(View::name)
                .toList();
    }

    private static List<View> all(Session session) throws SQLException {
        return session.query(
                "SELECT TABLE_SCHEMA, TABLE_NAME, VIEW_DEFINITION FROM information_schema.VIEWS WHERE "
                        + Catalog.USER_SCHEMAS,
                row -> new View(
                        new TableName(row.getString(1), row.getString(2)), requireNonNullElse(row.getString(3), "")));
    }

    private static boolean lacksColumn(Session session, String query) throws SQLException {
        try {
            session.release(session.prepare(query));
            return false;
        } catch (SQLException failure) {
            if (Errors.code(failure).blame() == Blame.TRANSIENT
                    || session.step().isCancelled()) {
                throw failure;
            }
            return failure.getErrorCode() == Errors.UNKNOWN_COLUMN;
        }
    }

    /** The rows are published by now, so a failure here is no failure of the load. */
    static void drop(Session session, List<TableName> views) {
        for (TableName view : views) {
            try {
                new Session(session.connection(), new Step()).execute("DROP VIEW IF EXISTS " + view.sql());
                session.step().note("Dropped view " + view + ", which used a column that is gone");
            } catch (SQLException failure) {
                session.step()
                        .note("Cannot drop view " + view + ", which uses a column that is gone: "
                                + failure.getMessage());
            }
        }
    }
}
