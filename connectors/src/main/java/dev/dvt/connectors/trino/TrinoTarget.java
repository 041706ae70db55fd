package dev.dvt.connectors.trino;

import dev.dvt.connectors.sql.Refusals;
import dev.dvt.federation.connector.Annotations;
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
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** An Iceberg catalog. No other that Trino has can replace a table, with its record, in one step. */
record TrinoTarget(Server server, Stager stager) implements Target {
    @Override
    public Set<Ability> abilities() {
        return Set.of(Ability.APPLIES_DELTAS, Ability.RUNS_SQL, Ability.COMMENTS);
    }

    @Override
    public Column declare(String name, String declaration, Step step) {
        return Landings.declare(name, declaration);
    }

    @Override
    public List<Landing> landings(Address address, List<Column> columns) {
        TableName.NAMING.requireFits(address.relation().name());
        return Landings.of(columns);
    }

    @Override
    public Staged stage(Load load, Rows rows, Step step) {
        Session session = server.session("load " + load.address(), step);
        TableName table = server.tableName(load.address().relation());
        requireIceberg(table, session);
        return new StagedLoad(session, stager, table, load, stager.stage(table, load, rows, session));
    }

    private void requireIceberg(TableName table, Session session) {
        String connector = server.connectorOf(table.catalog(), session);
        if (!connector.equals("iceberg")) {
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot " + session.action() + ", DVT replaces tables only in Iceberg catalogs, and catalog "
                            + table.catalog() + " is of connector: " + connector,
                    "land it in an Iceberg catalog, by the model's database or the output's");
        }
    }

    @Override
    public Optional<Publication> lastPublication(Address address, Step step) {
        return standing(address, step).map(Standing::publication);
    }

    @Override
    public Optional<Standing> standing(Address address, Step step) {
        return Definition.of(server.tableName(address.relation()), server.session("inspect " + address, step))
                .map(Definition::standing);
    }

    @Override
    public Optional<Landed> inspect(Address address, Step step) {
        String count =
                "SELECT count(*) FROM " + server.tableName(address.relation()).sql();
        Optional<Standing> before = standing(address, step);
        while (before.isPresent()) {
            long rows = server.session("inspect " + address, step)
                    .query(count, row -> row.getLong(1))
                    .getFirst();
            Optional<Standing> after = standing(address, step);
            if (after.equals(before)) {
                return after.map(table -> new Landed(table.columns(), rows, table.publication()));
            }
            before = after;
        }
        return Optional.empty();
    }

    @Override
    public void annotate(Address address, Annotations annotations, Step step) {
        Session session = server.session("comment on " + address, step);
        TableName table = server.tableName(address.relation());
        String comment = annotations.comment();
        if (comment != null) {
            Replacement.inTurn(session, () -> describe(table, comment, session));
        }
        annotations
                .columnComments()
                .forEach((column, text) -> session.execute("COMMENT ON COLUMN " + table.sql() + "."
                        + TableName.quote(column) + " IS " + Literals.text(text)));
    }

    /**
     * Writes the table anew if its comment changes, and says whether it did. COMMENT ON has no guard, so it could put
     * back the record of a publish that another run has just replaced.
     */
    private static boolean describe(TableName table, String comment, Session session) {
        Optional<Definition> stale =
                Definition.of(table, session).filter(seen -> !seen.comment().equals(comment));
        stale.ifPresent(seen -> new Replacement(table, stale, seen.columns())
                .run(session, "SELECT * FROM " + table.sql(), comment, seen.publication()));
        return stale.isPresent();
    }

    @Override
    public boolean drop(Address address, Step step) {
        Session session = server.session("drop " + address, step);
        TableName table = server.tableName(address.relation());
        stager.sweep(table, Long.MAX_VALUE, true, session);
        boolean isTable = Definition.of(table, session).isPresent();
        if (!isTable && !session.tablesBeside(table).contains(table.table())) {
            return false;
        }
        // No view reads DVT's own tables, and a large catalog takes long to list.
        boolean own = table.table().startsWith(Naming.RESERVED_PREFIX);
        for (TableName view : own ? List.<TableName>of() : new DependentViews(session, table).all()) {
            throw Refusals.stillNeeded(address, view.toString());
        }
        session.execute("DROP " + (isTable ? "TABLE" : "VIEW") + " IF EXISTS " + table.sql());
        return true;
    }
}
