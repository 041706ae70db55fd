package dev.dvt.connectors.sqlite;

import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;

/** The files of one output. Each call opens the file that it needs and closes it again. */
record SqliteConnector(SchemaFiles files, SurveyCache surveys) implements Connector {
    @Override
    public String check(Step step) {
        Path file = files.defaultFile();
        if (Files.notExists(file)) {
            return "SQLite, no file yet at " + file;
        }
        try (Session session = Session.forReading(file, step)) {
            return session.query(
                            "SELECT sqlite_version(), count(*) FROM sqlite_schema",
                            row -> "SQLite " + row.getString(1) + ", " + file)
                    .getFirst();
        } catch (SQLException failure) {
            throw SqliteErrors.classify("open a database", file, failure, step);
        }
    }

    @Override
    public SourceTable table(Address address, Step step) {
        Path file = files.file(address);
        if (Files.notExists(file)) {
            throw new DvtException(
                    ErrorCode.TABLE_NOT_FOUND,
                    "Cannot read " + address + ", the file of its schema does not exist: " + file,
                    "check the output's path; a source in the output's own file needs schema: "
                            + files.defaultSchema());
        }
        return SqliteTable.describe(address, file, surveys, step);
    }

    @Override
    public Target target() {
        return new SqliteTarget(files);
    }

    @Override
    public void close() {}
}
