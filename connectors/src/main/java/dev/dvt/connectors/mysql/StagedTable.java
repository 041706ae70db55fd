package dev.dvt.connectors.mysql;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A load's own table and connection. The connection holds a named lock that bears the table's name, so a staging table
 * whose lock is free belongs to a dead load.
 */
final class StagedTable implements Target.Staged {
    private static final Logger LOG = LoggerFactory.getLogger(StagedTable.class);

    /** Follows the staging name in the name of the table that a swap has replaced. */
    static final String REPLACED = "_old";

    private final Server server;
    private final Load load;
    private final Session session;
    private final TableName target;
    private final TableName staging;
    private long rows;
    private boolean closed;

    StagedTable(Server server, Load load, Step step) {
        this.server = server;
        this.load = load;
        target = server.tableName(load.address());
        staging = target.sibling(Naming.newStagingName(load.address().relation()));
        session = new Session(server.open(Login.Purpose.LOADING), step);
    }

    void fill(Rows source) {
        try {
            Locks.take(session, staging.name(), target);
            sweep(session);
            create();
            Loader loader = new Loader(session, load, staging);
            Optional<String> query = source instanceof MySqlRows own ? own.queryOn(server, session) : Optional.empty();
            rows = query.isPresent() ? loader.select(query.get()) : loader.fill(source);
            StagedKeys.of(load).index(session, staging);
        } catch (SQLException failure) {
            // The staging table's only checks are those of its JSON columns.
            throw Errors.code(failure) == ErrorCode.ROWS_REJECTED
                    ? Errors.coded(ErrorCode.UNLANDABLE_VALUE, "load " + load.address(), failure)
                    : Errors.of("load " + load.address(), failure, session.step());
        }
    }

    private void create() throws SQLException {
        String encoding = " DEFAULT CHARSET = utf8mb4";
        String sql = Stream.concat(
                                load.landings().stream()
                                        .map(landing -> TableName.quote(landing.name()) + " " + landing.declaration()
                                                + " NULL"),
                                StagedKeys.of(load).extraColumns())
                        .collect(joining(", ", "CREATE TABLE " + staging.sql() + " (", ")"))
                + " ENGINE = InnoDB ROW_FORMAT = DYNAMIC" + encoding + " COLLATE = "
                + session.dialect().exactCollation();
        if (!Catalog.hasSchema(session, target.schema())) {
            session.execute("CREATE DATABASE IF NOT EXISTS " + TableName.quote(target.schema()) + encoding);
        }
        try {
            session.execute(sql);
        } catch (SQLException failure) {
            if (failure.getErrorCode() != Errors.ROW_TOO_LARGE) {
                throw failure;
            }
            // InnoDB refuses a table for its widest possible row. Without this it refuses only a row that is too wide.
            session.execute("SET innodb_strict_mode = 0");
            session.execute(sql);
        }
    }

    @Override
    public Address address() {
        return new Address(load.address().connection(), new Relation(null, staging.schema(), staging.name()));
    }

    @Override
    public Publication publish() {
        try {
            String lock = Locks.takeTable(session, target);
            try {
                return publishLocked();
            } finally {
                quietly(cleaner -> cleaner.number("SELECT RELEASE_LOCK(?)", lock));
            }
        } catch (SQLException failure) {
            throw Errors.of("publish " + load.address(), failure, session.step());
        }
    }

    private Publication publishLocked() throws SQLException {
        Optional<Publication> last = Publications.find(session, target);
        if (!load.isDue(last)) {
            return last.orElseThrow();
        }
        if (load.basis() != null) {
            load.requireBasis(Catalog.standingColumns(session, target));
        }
        Publication publication = load.publication(rows);
        List<TableName> projectViews =
                load.projectViews().stream().map(server::tableName).toList();
        new Publisher(session, load, staging, target, projectViews).publish(publication);
        return publication;
    }

    private void sweep(Session sweeper) throws SQLException {
        new Removal(sweeper, load.address(), target).sweep(staging.name());
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        Server.Work<Boolean> cleanUp = cleaner -> {
            sweep(cleaner);
            return true;
        };
        boolean swept = quietly(cleanUp);
        try {
            session.connection().close();
            if (!swept) {
                server.call("clean up " + load.address(), new Step(), cleanUp);
            }
        } catch (SQLException | DvtException failure) {
            LOG.debug("Cannot clean up after a load", failure);
        }
    }

    /** Works on this load's connection even after cancellation, and says whether that succeeded. */
    private boolean quietly(Server.Work<?> work) {
        try {
            work.on(new Session(session.connection(), new Step()));
            return true;
        } catch (SQLException failure) {
            LOG.debug("Cannot clean up after a load", failure);
            return false;
        }
    }
}
