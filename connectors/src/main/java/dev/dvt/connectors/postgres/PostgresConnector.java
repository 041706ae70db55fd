package dev.dvt.connectors.postgres;

import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.names.Address;
import java.sql.SQLException;

final class PostgresConnector implements Connector {
    private final Databases databases;
    private final Tuning tuning;

    PostgresConnector(Output output, Tuning tuning) {
        this.databases = new Databases(output);
        this.tuning = tuning;
    }

    @Override
    public String check(Step step) {
        try (Session session = new Session(databases.own(), step)) {
            return "PostgreSQL " + session.value("SHOW server_version");
        } catch (SQLException failure) {
            throw PostgresErrors.classify("reach output " + databases.outputName(), failure, step);
        }
    }

    @Override
    public SourceTable table(Address address, Step step) {
        Place place = databases.place(address);
        try (Session session = place.session(step)) {
            return new PostgresTable(place, Description.read(session, place, ""), tuning);
        } catch (SQLException failure) {
            throw PostgresErrors.reading(address, failure, step);
        }
    }

    @Override
    public Target target() {
        return new PostgresTarget(databases, tuning);
    }

    @Override
    public void close() {
        databases.close();
    }
}
