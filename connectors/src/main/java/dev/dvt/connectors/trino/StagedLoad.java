package dev.dvt.connectors.trino;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Batches;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Rows that Trino can read, and that await publishing. */
record StagedLoad(Session session, Stager stager, TableName table, Load load, Stager.Source source)
        implements Target.Staged {
    @Override
    public Publication publish() {
        Publication publication = Replacement.inTurn(session, this::attempt);
        TableName own = source.name();
        stager.sweep(table, load.extractedAt(), own != null && own.catalog().equals(table.catalog()), session);
        return publication;
    }

    private Publication attempt() {
        Optional<Definition> seen = Definition.of(table, session);
        Optional<Publication> last = seen.map(Definition::publication);
        if (!load.isDue(last)) {
            return last.orElseThrow();
        }
        load.requireBasis(seen.map(Definition::columns));
        boolean whole = load.delta() == null;
        List<Landed.Declared> columns = whole
                ? load.landings().stream()
                        .map(landing -> new Landed.Declared(landing.name(), landing.declaration()))
                        .toList()
                : seen.orElseThrow(load::basisChanged).columns();
        DependentViews views = new DependentViews(session, table);
        List<TableName> broken = seen.filter(old -> !columns.containsAll(old.columns()))
                .map(_ -> views.brokenBy(columns, load))
                .orElse(List.of());
        Publication publication = load.publication(source.rows());
        try {
            new Replacement(table, seen, columns)
                    .run(
                            session,
                            whole ? rows() : new DeltaQuery(load, columns).sql(table.sql(), rows()),
                            seen.map(Definition::comment).orElse(""),
                            publication);
        } catch (DvtException failure) {
            // Whoever published meanwhile may have swept these rows away.
            if (Errors.isRejection(failure) && !lastPublication().equals(last)) {
                return attempt();
            }
            if (seen.isEmpty() && failure.code() == ErrorCode.ENGINE_FAILED && Definition.isView(table, session)) {
                session.execute("DROP VIEW " + table.sql());
                return attempt();
            }
            throw failure;
        }
        views.drop(broken);
        return publication;
    }

    private Optional<Publication> lastPublication() {
        return Definition.of(table, session).map(Definition::publication);
    }

    private String rows() {
        return IntStream.range(0, load.landings().size())
                .mapToObj(index -> "CAST(" + Batches.fieldName(index) + " AS "
                        + load.landings().get(index).declaration() + ") AS "
                        + TableName.quote(load.landings().get(index).name()))
                .collect(joining(", ", "SELECT ", " FROM " + source.from()));
    }

    @Override
    public void close() {
        if (source.name() != null) {
            stager.remove(source.name(), session);
        }
    }
}
