package dev.dvt.connectors.sqlite;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Remembers surveys while their file stays the same, since a model describes each source several times. A change that
 * the file's time and size miss is still caught, because reading checks every value.
 */
final class SurveyCache {
    interface Surveyor {
        SqliteTable.Contents survey() throws SQLException;
    }

    private record Known(List<?> state, SqliteTable.Contents contents) {}

    private final Map<Address, Known> known = new ConcurrentHashMap<>();

    /** Taken before the snapshot, so that a survey is never filed under a later state than it saw. */
    static String stamp(Path file) {
        return stampOf(file) + " " + stampOf(file.resolveSibling(file.getFileName() + "-wal"));
    }

    /** An empty write-ahead log comes and goes with each connection, and says nothing. */
    private static String stampOf(Path file) {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return attributes.size() == 0 ? "" : attributes.size() + " " + attributes.lastModifiedTime();
        } catch (NoSuchFileException absent) {
            return "";
        } catch (IOException failure) {
            throw DvtException.storage("read", file, failure);
        }
    }

    SqliteTable.Contents contents(Address address, List<?> state, Surveyor surveyor) throws SQLException {
        Known last = known.get(address);
        if (last == null || !last.state().equals(state)) {
            last = new Known(state, surveyor.survey());
            known.put(address, last);
        }
        return last.contents();
    }
}
